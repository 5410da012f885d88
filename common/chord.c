#include "common/chord.h"

#include "common/array.h"
#include "common/text.h"

#include <string.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#define FUNCTION_KEYS 24

/* The first name of each is the one that messages suggest. */
static const struct {
    const char *name;
    uint32_t keysym;
} named_keys[] = {
    {"Ctrl", XKB_KEY_Control_L},      {"Control", XKB_KEY_Control_L},
    {"Alt", XKB_KEY_Alt_L},           {"Shift", XKB_KEY_Shift_L},
    {"Super", XKB_KEY_Super_L},       {"Win", XKB_KEY_Super_L},
    {"Print", XKB_KEY_Print},         {"PrintScreen", XKB_KEY_Print},
    {"Pause", XKB_KEY_Pause},         {"ScrollLock", XKB_KEY_Scroll_Lock},
    {"Insert", XKB_KEY_Insert},       {"Delete", XKB_KEY_Delete},
    {"Home", XKB_KEY_Home},           {"End", XKB_KEY_End},
    {"PageUp", XKB_KEY_Page_Up},      {"PageDown", XKB_KEY_Page_Down},
    {"Space", XKB_KEY_space},         {"Tab", XKB_KEY_Tab},
    {"Enter", XKB_KEY_Return},        {"Return", XKB_KEY_Return},
    {"Escape", XKB_KEY_Escape},       {"Esc", XKB_KEY_Escape},
    {"Backspace", XKB_KEY_BackSpace}, {"Plus", XKB_KEY_plus},
};

uint32_t chord_modifier_of(uint32_t keysym)
{
    switch (keysym) {
    case XKB_KEY_Control_L:
    case XKB_KEY_Control_R:
        return CHORD_CTRL;
    case XKB_KEY_Alt_L:
    case XKB_KEY_Alt_R:
        return CHORD_ALT;
    case XKB_KEY_Shift_L:
    case XKB_KEY_Shift_R:
        return CHORD_SHIFT;
    case XKB_KEY_Super_L:
    case XKB_KEY_Super_R:
        return CHORD_SUPER;
    default:
        return 0;
    }
}

static bool parse_key(const char *name, uint32_t *keysym, struct problem *problem)
{
    uint64_t number;
    if (name[0] > ' ' && name[0] <= '~' && !name[1]) {
        *keysym = name[0] >= 'A' && name[0] <= 'Z' ? name[0] - 'A' + 'a' : name[0];
        return true;
    }
    if ((name[0] == 'F' || name[0] == 'f') && text_to_number(name + 1, &number)) {
        *keysym = XKB_KEY_F1 + (uint32_t)number - 1;
        return (number >= 1 && number <= FUNCTION_KEYS) ||
               problem_set(problem, "function keys run from F1 to F%d", FUNCTION_KEYS);
    }
    if (!name[0])
        return problem_set(problem, "a key is missing, as in Ctrl+Alt+C (the + key is Plus)");

    struct nearest_word nearest = {.typed = name};
    for (size_t i = 0; i < ARRAY_LENGTH(named_keys); i++) {
        *keysym = named_keys[i].keysym;
        if (text_same(name, named_keys[i].name))
            return true;
        nearest_word_offer(&nearest, named_keys[i].name);
    }
    return problem_set(problem, "no key is called \"%s\" (nearest: %s)", name, nearest.word);
}

bool chord_parse(struct chord *chord, char *text, struct problem *problem)
{
    *chord = (struct chord){0};
    if (text_same(text, "none"))
        return true;

    for (char *name; (name = strsep(&text, "+"));) {
        uint32_t keysym = 0;
        if (!parse_key(text_trim(name), &keysym, problem))
            return false;
        if (chord_modifier_of(keysym))
            chord->modifiers |= chord_modifier_of(keysym);
        else if (chord->keysym)
            return problem_set(problem, "a chord has one key beside its modifiers, as in Ctrl+Alt+C");
        else
            chord->keysym = keysym;
    }
    return chord->keysym || problem_set(problem, "a chord needs a key beside its modifiers, as in Ctrl+Alt+C");
}
