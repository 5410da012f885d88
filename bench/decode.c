/* Decodes a raw token stream, so that the decoder can be timed as a whole process. */
#include "decode/tokens.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    unsigned long generation = argc == 3 ? strtoul(argv[1], NULL, 10) : GPU_GENERATION_COUNT;
    if (generation >= GPU_GENERATION_COUNT) {
        fputs("usage: sqtt-bench-decode GENERATION FILE, where 0 is GFX9 and 5 is GFX12\n", stderr);
        return 2;
    }
    int fd = open(argv[2], O_RDONLY);
    off_t size_bytes = fd >= 0 ? lseek(fd, 0, SEEK_END) : -1;
    void *data = size_bytes > 0 ? mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    if (data == MAP_FAILED) {
        perror(argv[2]);
        return 1;
    }
    struct token_reader reader;
    token_reader_init(&reader, generation, data, size_bytes);
    for (struct token token; token_reader_next(&reader, &token);)
        continue;
    printf("%" PRIu64 " waves\n", reader.counts[TOKEN_WAVE_START]);
    return 0;
}
