/* The decoder beside gzip -1, in CPU time, which a busy machine disturbs far less than wall time. */
#include "tests/decode/traces.h"
#include "tests/harness/harness.h"

#include <ctime>
#include <sys/resource.h>

constexpr int REPEATS = 3;
constexpr size_t LARGE_BYTES = 1 << 20;

static double children_cpu_ms()
{
    rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static double gzip_ms(const Trace &trace)
{
    Scratch scratch;
    std::ofstream(scratch.path("stream"), std::ios::binary) << trace.bytes;
    double before_ms = children_cpu_ms();
    EXPECT_EQ(scratch.run({"gzip", "-1", "stream"}).status, 0);
    return children_cpu_ms() - before_ms;
}

static double decode_ms(const Trace &trace)
{
    std::clock_t before = std::clock();
    token_reader reader;
    token_reader_init(&reader, trace.generation, trace.bytes.data(), trace.bytes.size());
    for (token next; token_reader_next(&reader, &next);)
        continue;
    EXPECT_GT(reader.offset_nibbles + 18, trace.bytes.size() * 2);
    return (std::clock() - before) * 1e3 / CLOCKS_PER_SEC;
}

static double best_ms(double (*measure)(const Trace &), const Trace &trace)
{
    double best = measure(trace);
    for (int i = 1; i < REPEATS; i++)
        best = std::min(best, measure(trace));
    return best;
}

TEST(TokenSpeed, DecodingIsNoSlowerThanGzip)
{
#ifndef DECODER_IS_OPTIMISED
    GTEST_SKIP() << "speed is judged only in an optimised build without sanitizers";
#endif
    SKIP_WITHOUT_REFERENCE();
    std::vector<Trace> traces = real_traces();
    traces.push_back({"an unused buffer", GPU_GFX11, std::string(8 * LARGE_BYTES, '\0')});
    for (const Trace &trace : traces) {
        if (trace.bytes.size() < LARGE_BYTES)
            continue;
        double ours_ms = best_ms(decode_ms, trace), theirs_ms = best_ms(gzip_ms, trace);
        printf("%zu bytes: decoder %.1f ms, gzip -1 %.1f ms, ratio %.2f: %s\n", trace.bytes.size(), ours_ms, theirs_ms,
               ours_ms / theirs_ms, trace.stem.c_str());
        EXPECT_LE(ours_ms, theirs_ms) << trace.stem;
    }
}
