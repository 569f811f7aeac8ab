/* Bytes that grow at the end. A zeroed buffer is empty; free(bytes) releases it. */
#ifndef ALPHACALC_IO_READ_BUFFER_H
#define ALPHACALC_IO_READ_BUFFER_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *bytes;
    size_t size, capacity;
} byte_buffer;

/* False if memory runs out. `size` is positive. */
static inline bool buffer_add(byte_buffer *store, const void *item, size_t size)
{
    if (!store->bytes || store->size + size > store->capacity) {
        size_t capacity = (store->size + size) / 2 * 3 + 64;
        void *bytes = realloc(store->bytes, capacity);
        if (!bytes) {
            return false;
        }
        store->bytes = bytes;
        store->capacity = capacity;
    }
    memcpy((char *)store->bytes + store->size, item, size);
    store->size += size;
    return true;
}

#endif
