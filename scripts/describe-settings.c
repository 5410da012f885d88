/* Writes the manual's table of settings and the manifest's list from common/setting_table.c, or with --check only
 * says whether they are current. The target `settings-pages` runs it. */
#include "common/json.h"
#include "common/settings.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_BEGIN "<!-- The target settings-pages writes this table from common/setting_table.c. -->\n"
#define TABLE_END "\n<!-- End of the table. -->\n"

struct words {
    char text[256];
};

static struct words lower_case(const char *text, char for_underscore)
{
    struct words words = {""};
    for (size_t i = 0; text[i] && i < sizeof(words.text) - 1; i++)
        words.text[i] = text[i] == '_' ? for_underscore : tolower(text[i]);
    return words;
}

static struct words sentence(const char *text)
{
    struct words words;
    snprintf(words.text, sizeof(words.text), "%c%s", toupper(text[0]), text + 1);
    return words;
}

static void print_row(FILE *out, const struct setting *setting)
{
    fprintf(out, *setting->standard ? "| `%s` | `%s` | " : "| `%s` | %snone | ", setting->name, setting->standard);
    fprintf(out, "%s.", sentence(setting->help).text);
    if (setting->kind == SETTING_NUMBER)
        fprintf(out, " From %u to %u.", setting->least, setting->most);
    if (setting->manual)
        fprintf(out, " %s.", setting->manual);
    if (setting->cautious)
        fprintf(out, " A bad value means `%s`.", setting->cautious);
    fputs(" |\n", out);
}

static void print_page(FILE *out, const char *old)
{
    const char *begin = strstr(old, TABLE_BEGIN), *end = strstr(old, TABLE_END);
    if (!begin || !end)
        errx(EXIT_FAILURE, "the page has lost the comments round its table");
    fprintf(out, "%.*s" TABLE_BEGIN "\n| Name | Default | Meaning |\n|---|---|---|\n", (int)(begin - old), old);
    for (size_t i = 0; i < setting_count; i++)
        print_row(out, &setting_table[i]);
    fputs(end, out);
}

static void add_names(struct json_builder *json, json_object *entry, const char *name, const char *description)
{
    json_add_text(json, entry, "key", "%s", lower_case(name, '_').text);
    json_add_text(json, entry, "label", "%s", sentence(lower_case(name, ' ').text).text);
    json_add_text(json, entry, "description", "%s", sentence(description).text);
}

/* Vulkan Configurator's FRAMES type means first-count-step, so lists are strings. So is a number with no default. */
static void add_type(struct json_builder *json, json_object *entry, const struct setting *setting)
{
    if (setting->kind == SETTING_SWITCH) {
        json_add_text(json, entry, "type", "BOOL");
        json_add_flag(json, entry, "default", strcmp(setting->standard, "1") == 0);
    } else if (setting->kind == SETTING_NUMBER && *setting->standard) {
        json_add_text(json, entry, "type", "INT");
        json_add_number(json, entry, "default", strtoul(setting->standard, NULL, 10));
        json_object *range = json_add_object(json, entry, "range");
        json_add_number(json, range, "min", setting->least);
        json_add_number(json, range, "max", setting->most);
    } else {
        json_add_text(json, entry, "type", "%s",
                      setting->kind == SETTING_CHOICE   ? "ENUM"
                      : setting->kind == SETTING_FILE   ? "SAVE_FILE"
                      : setting->kind == SETTING_FOLDER ? "SAVE_FOLDER"
                                                        : "STRING");
        json_add_text(json, entry, "default", "%s", setting->standard);
    }
    json_object *flags = setting->choices ? json_add_array(json, entry, "flags") : NULL;
    for (const char *const *choice = setting->choices; choice && *choice; choice++)
        add_names(json, json_add_object(json, flags, NULL), *choice, *choice);
}

static void print_features(FILE *out, const char *old)
{
    (void)old;
    struct json_builder json;
    json_builder_init(&json);
    json_object *list = json_add_array(&json, json.root, "settings");
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        json_object *entry = json_add_object(&json, list, NULL);
        add_names(&json, entry, setting->name, setting->help);
        json_add_text(&json, entry, "env", SETTING_PREFIX "%s", setting->name);
        add_type(&json, entry, setting);
    }
    const char *text = json_build_text(&json);
    if (!text)
        errx(EXIT_FAILURE, "out of memory");
    fprintf(out, "%s\n", text);
    json_builder_finish(&json);
}

static bool refresh(const char *path, void (*print)(FILE *out, const char *old), bool only_check)
{
    char *old = NULL, *current = NULL;
    size_t old_bytes = 0, current_bytes = 0;
    FILE *file = fopen(path, "r"), *memory = open_memstream(&current, &current_bytes);
    if (!file || !memory || getdelim(&old, &old_bytes, '\0', file) < 0)
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    print(memory, old);
    fclose(memory);

    bool stale = strcmp(old, current) != 0;
    if (stale && only_check)
        warnx("%s is stale: build the target settings-pages", path);
    else if (stale && (!(file = fopen(path, "w")) || fputs(current, file) < 0 || fclose(file) != 0))
        err(EXIT_FAILURE, "%s", path);
    free(old);
    free(current);
    return !(stale && only_check);
}

int main(int argc, char **argv)
{
    bool only_check = argc > 1 && strcmp(argv[1], "--check") == 0;
    if (argc != 3 + only_check)
        errx(2, "usage: describe-settings [--check] PAGE FEATURES");
    bool page_is_good = refresh(argv[argc - 2], print_page, only_check);
    return refresh(argv[argc - 1], print_features, only_check) && page_is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}
