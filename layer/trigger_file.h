/* TRIGGER_FILE. It is polled, since no notice comes of a file that another machine makes in a shared folder. */
#pragma once

#define TRIGGER_FILE_PERIOD_MS 50

/* Makes a request if the file is there. The device that takes the request removes the file. */
void trigger_file_look(void);
