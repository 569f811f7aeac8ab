/* What the libFuzzer targets share. */
#ifndef ALPHACALC_TESTS_FUZZ_H
#define ALPHACALC_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

/* The input up to its first zero byte, for the caller to free. */
static inline char *text_of(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}

#endif
