/* The tables of `sqtt dump`. Users' scripts know the columns by name and by place, so new ones go at the end. */
#pragma once

#include "analysis/model.h"
#include "cli/dump_writer.h"

struct dump_table {
    const char *name, *help, *columns;
    unsigned model_tables;
    void (*write)(struct dump_writer *writer, const struct model *model);
};

/* Ends with a table that has no name. */
extern const struct dump_table dump_tables[];
