/* Makes one allocation fail. For one file of a program that is linked with `scarce_memory`. */
#ifndef ALPHACALC_TESTS_SCARCE_H
#define ALPHACALC_TESTS_SCARCE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

static long allocations_left = -1; /* before the one that fails; negative for none */

static bool allocation_fails(void)
{
    bool fails = allocations_left >= 0 && allocations_left-- == 0;
    errno = fails ? ENOMEM : errno;
    return fails;
}

#define WRAP(type, name, parameters, arguments)                                                    \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters                                                                    \
    {                                                                                              \
        return allocation_fails() ? NULL : real_##name arguments;                                  \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(char *, strdup, (const char *text), (text))

#endif
