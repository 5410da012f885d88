#include "common/settings_file.h"

#include "common/outcome.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "vk_layer_settings.txt"
#define KEY_PREFIX "sqtt_capture."
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_BYTES (1 << 20)

static void cut_comment(char *value)
{
    char *start = value + strspn(value, " \t");
    char *closing_quote = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    for (char *mark = closing_quote ? closing_quote : value; (mark = strchr(mark, '#')); mark++)
        if (mark > value && (mark[-1] == ' ' || mark[-1] == '\t')) {
            *mark = '\0';
            return;
        }
}

static void read_line(struct settings *settings, const char *path, char *line)
{
    char *key = text_trim(strsep(&line, "=")), prefix[sizeof(KEY_PREFIX)], shown[PATH_MAX];
    snprintf(prefix, sizeof(prefix), "%s", key);
    if (!text_same(prefix, KEY_PREFIX))
        return;
    snprintf(shown, sizeof(shown), "%s: %.60s", path, key);
    if (!line) {
        settings_add_mistake(settings, shown, "expected NAME = VALUE");
        return;
    }
    cut_comment(line);
    settings_offer(settings, shown, key + strlen(prefix), text_trim(line));
}

/* From the end, since the last line for a setting counts and the first offer wins. */
static void read_lines(struct settings *settings, const char *path, char *text)
{
    for (char *at = text + strlen(text); at > text; at--)
        if (at[-1] == '\n' || at[-1] == '\r') {
            read_line(settings, path, at);
            at[-1] = '\0';
        }
    read_line(settings, path, text);
}

static bool is_trusted(FILE *file)
{
    struct stat about;
    return fstat(fileno(file), &about) == 0 && (about.st_uid == geteuid() || about.st_uid == 0);
}

bool settings_read_file(struct settings *settings, const char *path, bool from_anyone)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    if (about.st_size > MAX_BYTES) {
        settings_add_mistake(settings, path, "it is larger than 1 MiB");
        return true;
    }
    FILE *file = fopen(path, "re");
    char *text = file ? calloc(about.st_size + 1, 1) : NULL;
    size_t size_bytes = text ? fread(text, 1, about.st_size, file) : 0;
    if (!text || ferror(file))
        settings_add_mistake(settings, path, strerror(errno));
    else if (strlen(text) != size_bytes)
        settings_add_mistake(settings, path, "it holds zero bytes, as UTF-16 does, and must be UTF-8");
    else if (from_anyone || is_trusted(file))
        read_lines(settings, path, text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0));
    else if (strcasestr(text, KEY_PREFIX))
        settings_add_mistake(settings, path, "it belongs to another user, and VK_LAYER_SETTINGS_PATH does not name it");
    free(text);
    if (file)
        fclose(file);
    return true;
}

static bool read_below(struct settings *settings, const char *variable, const char *rest)
{
    const char *start = getenv(variable);
    char path[PATH_MAX];
    return start && *start && snprintf(path, sizeof(path), "%s%s", start, rest) < PATH_MAX &&
           settings_read_file(settings, path, true);
}

/* Anyone may be able to write in the working directory, and a setting can ask for a capture. */
void settings_find_file(struct settings *settings)
{
    if (getenv(NO_FILE_VARIABLE))
        return;
    const char *data_home = getenv("XDG_DATA_HOME");
    bool found = data_home && *data_home ? read_below(settings, "XDG_DATA_HOME", "/vulkan/settings.d/" FILE_NAME)
                                         : read_below(settings, "HOME", "/.local/share/vulkan/settings.d/" FILE_NAME);
    if (!found && !read_below(settings, "VK_LAYER_SETTINGS_PATH", "") &&
        !read_below(settings, "VK_LAYER_SETTINGS_PATH", "/" FILE_NAME))
        settings_read_file(settings, FILE_NAME, false);
}
