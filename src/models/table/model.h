/* SGD on rows drawn from a table, with replacement. */
#ifndef ALPHACALC_MODELS_TABLE_MODEL_H
#define ALPHACALC_MODELS_TABLE_MODEL_H

#include "model/model.h"

extern const model table_model;

#endif
