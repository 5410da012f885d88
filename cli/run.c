#include "cli/commands.h"

#include "cli/launch.h"
#include "common/log.h"
#include "common/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_SETTINGS 64
#define FIRST_SETTING_OPTION 256

struct option_name {
    char text[32];
};

static struct option_name option_name(const struct setting *setting, char joiner)
{
    struct option_name name = {""};
    for (size_t i = 0; setting->name[i]; i++)
        name.text[i] = setting->name[i] == '_' ? joiner : tolower(setting->name[i]);
    return name;
}

static void print_help(void)
{
    puts("Usage: sqtt run [SETTING...] -- PROGRAM [ARGUMENT...]\n\n"
         "Runs a program under the layer. Each setting is also the variable " SETTING_PREFIX "NAME.\n");
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        char usage[64];
        snprintf(usage, sizeof(usage), "--%s %s", option_name(setting, '-').text, setting->form);
        printf("  %-23s %s", usage, setting->help);
        if (*setting->standard)
            printf(" (default: %s)", setting->standard);
        putchar('\n');
    }
    puts("\nExit codes: 0 captured, 2 usage, 10 the layer was never loaded, 11 a trigger never fired, 12 truncated,\n"
         "13 a capture failed, 14 the program failed, 15 timings only where a trace was asked for.");
}

static bool export_setting(const struct setting *setting, const char *value)
{
    struct settings trial;
    struct problem problem;
    settings_init(&trial);
    bool good = settings_set(&trial, setting, value, &problem);
    settings_finish(&trial);

    char variable[64];
    snprintf(variable, sizeof(variable), SETTING_PREFIX "%s", setting->name);
    if (good && setenv(variable, value, 1) != 0)
        good = problem_no_memory(&problem);
    if (!good)
        usage_error("run", "--%s %.60s: %s", option_name(setting, '-').text, value, problem.reason);
    return good;
}

/* A harness should hear of a bad variable before a long run, not after it. */
static bool check_environment(void)
{
    struct settings settings;
    settings_init(&settings);
    settings_read_environment(&settings, environ);
    ARRAY_FOR_EACH (mistake, &settings.mistakes)
        usage_error("run", "%s", mistake->reason);
    bool good = !settings.mistakes.count;
    settings_finish(&settings);
    return good;
}

int command_run(int argc, char **argv)
{
    struct option_name names[2 * MAX_SETTINGS];
    struct option options[2 * MAX_SETTINGS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < 2 * setting_count; i++) {
        names[i] = option_name(&setting_table[i / 2], i % 2 ? '_' : '-');
        options[1 + i] = (struct option){names[i].text, required_argument, NULL, FIRST_SETTING_OPTION + (int)(i / 2)};
    }

    for (int option; (option = next_option(argc, argv, options, true)) != -1;) {
        if (option == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (option == '?' || !export_setting(&setting_table[option - FIRST_SETTING_OPTION], optarg))
            return EXIT_USAGE;
    }
    if (optind == argc)
        return usage_error(argv[0], "no program is given");
    return check_environment() ? (int)launch(argv + optind) : EXIT_USAGE;
}
