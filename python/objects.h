/* Records and columns as Python's objects. Each function needs the GIL, and returns a new
 * reference, or NULL with an exception. */
#ifndef ALPHACALC_PYTHON_OBJECTS_H
#define ALPHACALC_PYTHON_OBJECTS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "columns.h"

/* A str, in which bytes that are not UTF-8 are replaced. */
PyObject *object_of_text(const char *text);

/* A one-dimensional array of NumPy. */
PyObject *object_of_values(const double *values, size_t count);

/* A dict. */
PyObject *object_of_record(const alphacalc_record *record);

/* The first `rows` of a column, as a tuple of its key, `types` as bytes, `numbers` as an array in
 * which null is NaN, the list `kept`, and the list of its parts. */
PyObject *object_of_column(const column *values, size_t rows);

/* Appends an item that may be NULL, and gives up the reference to it. False with an exception. */
bool append_object(PyObject *list, PyObject *item);

#endif
