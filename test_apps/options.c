#include "test_apps/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void exit_with_usage(const struct app_option *options)
{
    fprintf(stderr, "usage: %s", program_invocation_short_name);
    for (const struct app_option *option = options; option->name; option++) {
        if (option->flag)
            fprintf(stderr, " [--%s]", option->name);
        else
            fprintf(stderr, " [--%s %s]", option->name, option->value_name);
    }
    fputc('\n', stderr);
    exit(2);
}

void options_refuse(const struct app_option *options, const char *problem)
{
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, problem);
    exit_with_usage(options);
}

static bool store_number(const struct app_option *option, const char *text)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || number < option->minimum || number > INT32_MAX) {
        fprintf(stderr, "%s: --%s takes a number from %u to %d, not '%s'\n", program_invocation_short_name,
                option->name, option->minimum, INT32_MAX, text);
        return false;
    }
    *option->number = number;
    return true;
}

void options_parse(const struct app_option *options, int argc, char **argv)
{
    int count = 0;
    while (options[count].name)
        count++;
    struct option long_options[count + 1];
    /* Distinct values, or getopt_long takes an ambiguous abbreviation for its first match. */
    for (int i = 0; i <= count; i++)
        long_options[i] = (struct option){options[i].name, options[i].flag ? no_argument : required_argument, NULL, i};

    for (int found; (found = getopt_long(argc, argv, "", long_options, NULL)) != -1;) {
        if (found >= count)
            exit_with_usage(options);
        const struct app_option *option = &options[found];
        if (option->flag)
            *option->flag = true;
        else if (option->text)
            *option->text = optarg;
        else if (!store_number(option, optarg))
            exit_with_usage(options);
    }
    if (optind < argc)
        options_refuse(options, "only options are accepted");
}
