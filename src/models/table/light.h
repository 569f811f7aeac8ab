/* Whether a table provably has no power tail. */
#ifndef ALPHACALC_MODELS_TABLE_LIGHT_H
#define ALPHACALC_MODELS_TABLE_LIGHT_H

#include "models/table/blocks.h"

/* Whether no run of batches can stretch the block's vectors without bound. False if that is not
 * known, as with momentum. */
bool block_is_light(const setting *run, const block *part);

#endif
