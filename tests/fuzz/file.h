/* Bytes as a file, for the targets that read one. */
#ifndef ALPHACALC_TESTS_FUZZ_FILE_H
#define ALPHACALC_TESTS_FUZZ_FILE_H

#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static inline const char *file_of(const void *data, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("fuzz", 0);
        snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

#endif
