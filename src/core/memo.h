/* Results that the rows of one request share, on any thread. It has a fixed size, so a result may
 * be forgotten; and each must depend on its key alone, so that no answer depends on the threads. */
#ifndef ALPHACALC_CORE_MEMO_H
#define ALPHACALC_CORE_MEMO_H

#include <stdbool.h>
#include <stddef.h>

enum { MEMO_KEY_SIZE = 128, MEMO_VALUE_SIZE = 128 };

typedef struct memo_table memo_table;

/* Released by free(). NULL, which keeps nothing, if memory runs out. */
memo_table *memo_new(void);

bool memo_find(memo_table *self, const char *key, void *value, size_t size);
void memo_keep(memo_table *self, const char *key, const void *value, size_t size);

#endif
