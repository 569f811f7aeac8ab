#include "objects.h"

PyObject *object_of_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool append_object(PyObject *list, PyObject *item)
{
    bool is_added = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return is_added;
}

/* Takes over a bytearray, which may be NULL. Through Python, the build needs no header of NumPy,
 * and one wheel serves all its versions. */
static PyObject *array_on(PyObject *bytes)
{
    PyObject *numpy = bytes ? PyImport_ImportModule("numpy") : NULL;
    PyObject *array = numpy ? PyObject_CallMethod(numpy, "frombuffer", "O", bytes) : NULL;
    Py_XDECREF(numpy);
    Py_XDECREF(bytes);
    return array;
}

PyObject *object_of_values(const double *values, size_t count)
{
    return array_on(
        PyByteArray_FromStringAndSize((const char *)values, (Py_ssize_t)(count * sizeof *values)));
}

static PyObject *object_of_field(const alphacalc_field *field);

static PyObject *object_of_list(const alphacalc_record *items)
{
    PyObject *list = PyList_New(0);
    const alphacalc_field *item = NULL;
    for (size_t i = 0; list && (item = alphacalc_field_at(items, i)); i++) {
        if (!append_object(list, object_of_field(item))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *object_of_field(const alphacalc_field *field)
{
    switch (field->type) {
    case ALPHACALC_FIELD_TRUTH:
        return PyBool_FromLong(field->number != 0);
    case ALPHACALC_FIELD_INTEGER:
        return field->text ? PyLong_FromString(field->text, NULL, 10)
                           : PyLong_FromDouble(field->number);
    case ALPHACALC_FIELD_REAL:
        return PyFloat_FromDouble(field->number);
    case ALPHACALC_FIELD_TEXT:
        return object_of_text(field->text);
    case ALPHACALC_FIELD_ARRAY:
        return object_of_values(field->values, field->count);
    case ALPHACALC_FIELD_LIST:
        return object_of_list(field->record);
    case ALPHACALC_FIELD_RECORD:
        return object_of_record(field->record);
    case ALPHACALC_FIELD_NULL:
        break;
    }
    Py_RETURN_NONE;
}

PyObject *object_of_record(const alphacalc_record *record)
{
    PyObject *dict = PyDict_New();
    const alphacalc_field *field = NULL;
    for (size_t i = 0; dict && (field = alphacalc_field_at(record, i)); i++) {
        PyObject *key = object_of_text(field->key);
        PyObject *value = key ? object_of_field(field) : NULL;
        if (!value || PyDict_SetItem(dict, key, value) != 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    return dict;
}

PyObject *object_of_column(const column *values, size_t rows)
{
    PyObject *types = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)rows);
    PyObject *numbers = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(rows * sizeof(double)));
    PyObject *kept = PyList_New(0);
    PyObject *parts = PyList_New(0);
    bool is_whole = types && numbers && kept && parts;
    for (size_t row = 0; is_whole && row < rows; row++) {
        int type = row < values->room ? values->types[row] : ALPHACALC_FIELD_NULL;
        double number = type == ALPHACALC_FIELD_NULL ? NAN : values->numbers[row];
        PyBytes_AS_STRING(types)[row] = (char)type;
        memcpy(PyByteArray_AS_STRING(numbers) + row * sizeof number, &number, sizeof number);
    }
    for (size_t i = 0; is_whole && i < values->kept_count; i++) {
        is_whole = append_object(kept, object_of_field(&values->kept[i].field));
    }
    for (size_t i = 0; is_whole && i < values->part_count; i++) {
        is_whole = append_object(parts, object_of_column(&values->parts[i], rows));
    }
    if (!is_whole) {
        Py_CLEAR(numbers);
    }
    numbers = array_on(numbers);
    PyObject *key = numbers ? object_of_text(values->key ? values->key : "") : NULL;
    PyObject *tuple = key ? PyTuple_Pack(5, key, types, numbers, kept, parts) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(types);
    Py_XDECREF(numbers);
    Py_XDECREF(kept);
    Py_XDECREF(parts);
    return tuple;
}
