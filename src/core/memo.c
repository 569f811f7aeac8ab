#include "core/memo.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Two megabytes, which hold the enclosures of some hundred neighbouring cases. */
enum { SLOTS = 8191 };

typedef struct {
    char key[MEMO_KEY_SIZE];
    char value[MEMO_VALUE_SIZE];
} slot;

struct memo_table {
    slot slots[SLOTS];
};

memo_table *memo_new(void)
{
    return calloc(1, sizeof(memo_table));
}

static slot *slot_of(memo_table *self, const char *key)
{
    size_t place = 0;
    for (; *key; key++) {
        place = (131 * place + (unsigned char)*key) % SLOTS;
    }
    return &self->slots[place];
}

bool memo_find(memo_table *self, const char *key, void *value, size_t size)
{
    bool is_found = false;
    if (self) {
        const slot *place = slot_of(self, key);
#pragma omp critical
        if ((is_found = strcmp(place->key, key) == 0)) {
            memcpy(value, place->value, size);
        }
    }
    return is_found;
}

void memo_keep(memo_table *self, const char *key, const void *value, size_t size)
{
    if (self) {
        slot *place = slot_of(self, key);
#pragma omp critical
        {
            snprintf(place->key, sizeof place->key, "%s", key);
            memcpy(place->value, value, size);
        }
    }
}
