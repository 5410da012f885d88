#include "decode/disassembler.h"

#include "common/array.h"
#include "common/text.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_VERSION 14
#define NEWEST_VERSION 32 /* To look for. */

/* LLVM aborts the process for a chip that it does not know, so it is given only these names. The first row that
 * starts a chip's name gives a chip with the same instructions, and the first version that was seen to decode them. */
static const struct target {
    const char *prefix, *cpu;
    unsigned version;
} targets[] = {
    {"gfx95", "gfx950", 22},    {"gfx94", "gfx942", 19},   {"gfx90a", "gfx90a", 14},  {"gfx908", "gfx908", 14},
    {"gfx906", "gfx906", 14},   {"gfx904", "gfx904", 14},  {"gfx9", "gfx900", 14},    {"gfx1010", "gfx1010", 14},
    {"gfx1013", "gfx1013", 14}, {"gfx101", "gfx1012", 14}, {"gfx103", "gfx1030", 14}, {"gfx110", "gfx1100", 15},
    {"gfx115", "gfx1151", 19},  {"gfx12", "gfx1201", 19},
};

/* LLVM crashes on some words that are no instruction, and constant data can lie among a shader's code. */
static const int crash_signals[CRASH_SIGNAL_COUNT] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};
static sigjmp_buf crash_return;
static volatile sig_atomic_t is_in_llvm;

static void on_crash(int number)
{
    if (is_in_llvm)
        siglongjmp(crash_return, 1);
    signal(number, SIG_DFL);
    raise(number);
}

static size_t disassemble_or_crash(const struct disassembler *disassembler, void *context, const uint8_t *code,
                                   size_t size_bytes, char *text, size_t text_bytes)
{
    if (sigsetjmp(crash_return, false)) {
        is_in_llvm = false;
        return 0;
    }
    is_in_llvm = true;
    size_t length = disassembler->disassemble(context, code, size_bytes, 0, text, text_bytes);
    is_in_llvm = false;
    return length;
}

static void *open_newest(unsigned least_version)
{
    for (unsigned version = NEWEST_VERSION; version >= least_version; version--) {
        char names[3][32];
        snprintf(names[0], sizeof(names[0]), "libLLVM.so.%u.1", version);
        snprintf(names[1], sizeof(names[1]), "libLLVM-%u.so.1", version);
        snprintf(names[2], sizeof(names[2]), "libLLVM-%u.so", version);
        for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
            void *library = dlopen(names[i], RTLD_LAZY);
            if (library)
                return library;
        }
    }
    return NULL;
}

static void *open_named(const char *path, unsigned least_version, struct problem *problem)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) {
        problem_set(problem, DISASSEMBLER_VARIABLE ": %s", dlerror());
        return NULL;
    }
    unsigned version = OLDEST_VERSION, minor, patch;
    void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(library, "LLVMGetVersion"); /* From 16 on. */
    if (get_version)
        get_version(&version, &minor, &patch);
    if (version >= least_version)
        return library;
    problem_set(problem, DISASSEMBLER_VARIABLE ": %s is too old", path);
    return NULL;
}

static bool create_contexts(struct disassembler *disassembler, void *library, const char *cpu)
{
    static const char *const initialisers[] = {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                                               "LLVMInitializeAMDGPUDisassembler"};
    for (size_t i = 0; i < ARRAY_LENGTH(initialisers); i++) {
        void (*initialise)(void) = dlsym(library, initialisers[i]);
        if (!initialise)
            return false;
        initialise();
    }
    void *(*create)(const char *triple, const char *cpu, const char *features, void *, int, void *, void *) =
        dlsym(library, "LLVMCreateDisasmCPUFeatures");
    disassembler->disassemble = dlsym(library, "LLVMDisasmInstruction");
    disassembler->dispose = dlsym(library, "LLVMDisasmDispose");
    if (!create || !disassembler->disassemble || !disassembler->dispose)
        return false;
    bool has_wave32 = strncmp(cpu, "gfx9", 4) != 0;
    disassembler->contexts[0] = create("amdgcn-amd-amdhsa", cpu, "", NULL, 0, NULL, NULL);
    disassembler->contexts[1] =
        create("amdgcn-amd-amdhsa", cpu, has_wave32 ? "+wavefrontsize64" : "", NULL, 0, NULL, NULL);
    return disassembler->contexts[0] && disassembler->contexts[1];
}

bool disassembler_init(struct disassembler *disassembler, const char *isa, struct problem *problem)
{
    *disassembler = (struct disassembler){0};
    for (size_t i = 0; i < CRASH_SIGNAL_COUNT; i++)
        sigaction(crash_signals[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_NODEFER},
                  &disassembler->earlier_actions[i]);
    const struct target *target = targets;
    while (strncmp(isa, target->prefix, strlen(target->prefix)) != 0)
        if (++target == targets + ARRAY_LENGTH(targets))
            return problem_set(problem, "the instructions of this chip are not known");

    /* The library stays loaded: LLVM does not clean up after itself. */
    const char *path = getenv(DISASSEMBLER_VARIABLE);
    problem_set(problem, "no LLVM library that disassembles %s is installed", isa);
    void *library = path && *path ? open_named(path, target->version, problem) : open_newest(target->version);
    if (library && create_contexts(disassembler, library, target->cpu))
        return true;
    if (library)
        problem_set(problem, "the LLVM library was built without its AMDGPU target");
    return problem_advise(problem, "install LLVM %u or later, such as Debian's libllvm%u", target->version,
                          target->version > 19 ? target->version : 19);
}

void disassembler_finish(struct disassembler *disassembler)
{
    for (size_t i = 0; i < CRASH_SIGNAL_COUNT; i++)
        sigaction(crash_signals[i], &disassembler->earlier_actions[i], NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(disassembler->contexts); i++)
        if (disassembler->contexts[i])
            disassembler->dispose(disassembler->contexts[i]);
}

size_t disassemble(const struct disassembler *disassembler, bool is_wave64, const uint8_t *code, size_t size_bytes,
                   char *text, size_t text_bytes)
{
    size_t length =
        disassemble_or_crash(disassembler, disassembler->contexts[is_wave64], code, size_bytes, text, text_bytes);
    if (length >= 4 && length <= size_bytes) {
        const char *trimmed = text_trim(text);
        memmove(text, trimmed, strlen(trimmed) + 1);
        return length;
    }
    uint32_t word;
    memcpy(&word, code, sizeof(word));
    snprintf(text, text_bytes, ".long 0x%08x", word);
    return sizeof(word);
}
