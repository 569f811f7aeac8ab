/* alphacalc._core: alphacalc_ask() and the table of options. _core.pyi describes the functions. */
#include "objects.h"

#include <time.h>

/* Seconds between looks for Ctrl-C. Each waits for the GIL, for 5 ms if another thread has it. */
#define SIGNAL_INTERVAL 0.1

typedef struct {
    alphacalc_problem *problem;
    PyThreadState *thread; /* while the GIL is released */
    PyObject *parts;       /* a list of (alphacalc_part, dict) */
    column rows;
    size_t row_count;
    double next_look;
    bool has_raised;
} call;

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- Describing the problem ---- */

/* Whether the status is no failure. Otherwise it raises one. */
static bool accept_status(const alphacalc_problem *problem, alphacalc_status status)
{
    PyObject *message = status < ALPHACALC_OK ? object_of_text(alphacalc_message(problem)) : NULL;
    if (message) {
        PyErr_SetObject(status == ALPHACALC_NO_MEMORY ? PyExc_MemoryError : PyExc_ValueError,
                        message);
        Py_DECREF(message);
    }
    return status >= ALPHACALC_OK;
}

static bool read_file(call *self, const char *name, PyObject *path)
{
    char *bytes = NULL;
    if (PyBytes_AsStringAndSize(path, &bytes, NULL) != 0) {
        return false;
    }
    self->thread = PyEval_SaveThread();
    alphacalc_status status = alphacalc_read(self->problem, name, bytes);
    PyEval_RestoreThread(self->thread);
    const char *message = alphacalc_message(self->problem);
    return accept_status(self->problem, status) &&
           (!*message ||
            append_object(self->parts, Py_BuildValue("i{sNss}", ALPHACALC_PART_NOTE, "text",
                                                     object_of_text(message), "status", "ok")));
}

static bool set_matrix(alphacalc_problem *problem, const char *name, PyObject *matrix)
{
    Py_buffer view;
    if (PyObject_GetBuffer(matrix, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
        return false;
    }
    bool is_set = view.ndim == 2 && strcmp(view.format, "d") == 0;
    if (is_set) {
        is_set = accept_status(problem,
                               alphacalc_set_array(problem, name, view.buf, (size_t)view.shape[0],
                                                   (size_t)view.shape[1]));
    } else {
        PyErr_Format(PyExc_TypeError, "%s must be a matrix of doubles", name);
    }
    PyBuffer_Release(&view);
    return is_set;
}

static bool apply_setting(call *self, PyObject *setting)
{
    const char *name = NULL;
    const char *text = NULL;
    PyObject *value = NULL;
    if (!PyArg_Parse(setting, "(sO)", &name, &value)) {
        return false;
    }
    alphacalc_problem *problem = self->problem;
    if (PyFloat_Check(value)) {
        return accept_status(problem, alphacalc_set_number(problem, name, PyFloat_AsDouble(value)));
    }
    if (PyUnicode_Check(value) || value == Py_None) {
        return PyArg_Parse(value, "z", &text) &&
               accept_status(problem, alphacalc_set(problem, name, text));
    }
    return PyBytes_Check(value) ? read_file(self, name, value) : set_matrix(problem, name, value);
}

/* Call close_call() whatever the outcome. */
static bool open_call(call *self, PyObject *settings)
{
    *self = (call){.problem = alphacalc_new(), .parts = PyList_New(0)};
    bool is_open = self->parts && (self->problem || PyErr_NoMemory());
    for (Py_ssize_t i = 0; is_open && i < PyList_GET_SIZE(settings); i++) {
        is_open = apply_setting(self, PyList_GET_ITEM(settings, i));
    }
    return is_open;
}

static void close_call(call *self)
{
    alphacalc_free(self->problem);
    column_free(&self->rows);
    Py_XDECREF(self->parts);
}

/* ---- Asking ---- */

/* Rows and progress come often, and mostly do without the GIL. */
static int receive(void *context, alphacalc_part part, const alphacalc_record *record)
{
    call *self = context;
    if (part == ALPHACALC_PART_ROW
            ? column_add_record(&self->rows, self->row_count++, record)
            : part == ALPHACALC_PART_PROGRESS && seconds() < self->next_look) {
        return 0;
    }
    PyEval_RestoreThread(self->thread);
    if (part == ALPHACALC_PART_ROW) {
        self->has_raised = !PyErr_NoMemory();
    } else if (part == ALPHACALC_PART_PROGRESS) {
        self->has_raised = PyErr_CheckSignals() != 0;
        self->next_look = seconds() + SIGNAL_INTERVAL;
    } else {
        self->has_raised =
            !append_object(self->parts, Py_BuildValue("iN", part, object_of_record(record)));
    }
    self->thread = PyEval_SaveThread();
    /* One bad row raises an exception, so the others are not wanted. */
    const alphacalc_field *status =
        part == ALPHACALC_PART_NOTE ? alphacalc_field_named(record, "status") : NULL;
    return self->has_raised ||
           (status && strcmp(status->text, alphacalc_status_name(ALPHACALC_BAD_INPUT)) == 0);
}

static PyObject *ask(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *command = NULL;
    PyObject *settings = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!", &command, &PyList_Type, &settings)) {
        return NULL;
    }
    call self;
    PyObject *reply = NULL;
    if (open_call(&self, settings)) {
        self.next_look = seconds() + SIGNAL_INTERVAL;
        self.thread = PyEval_SaveThread();
        alphacalc_ask(self.problem, command, receive, &self);
        PyEval_RestoreThread(self.thread);
        if (!self.has_raised) {
            reply =
                self.row_count == 0
                    ? PyTuple_Pack(2, self.parts, Py_None)
                    : Py_BuildValue("ON", self.parts, object_of_column(&self.rows, self.row_count));
        }
    }
    close_call(&self);
    return reply;
}

static PyObject *get(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name = NULL;
    PyObject *settings = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!", &name, &PyList_Type, &settings)) {
        return NULL;
    }
    call self;
    PyObject *reply = NULL;
    if (open_call(&self, settings)) {
        const alphacalc_input *input = alphacalc_get(self.problem, name);
        size_t columns = input && input->values ? input->columns : 0;
        reply = Py_BuildValue(
            "Nn",
            object_of_values(columns ? input->values : NULL, columns ? input->rows * columns : 0),
            (Py_ssize_t)columns);
    }
    close_call(&self);
    return reply;
}

/* ---- The commands and their options ---- */

static PyObject *object_of_option(const alphacalc_option *option)
{
    PyObject *words = PyList_New(0);
    for (size_t i = 0; words && option->words && option->words[i]; i++) {
        if (!append_object(words, object_of_text(option->words[i]))) {
            Py_CLEAR(words);
        }
    }
    return Py_BuildValue("szsNNN", option->name, option->value, option->help, words,
                         PyBool_FromLong(option->is_read), PyBool_FromLong(option->repeats));
}

static PyObject *options_of(const char *command)
{
    PyObject *list = PyList_New(0);
    const alphacalc_option *option = NULL;
    for (size_t i = 0; list && (option = alphacalc_option_at(command, i)); i++) {
        if (!append_object(list, object_of_option(option))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *commands(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    PyObject *list = PyList_New(0);
    const alphacalc_command *each = NULL;
    for (size_t i = 0; list && (each = alphacalc_command_at(i)); i++) {
        if (!append_object(list, Py_BuildValue("sN", each->name, options_of(each->name)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return object_of_text(alphacalc_version());
}

static PyMethodDef methods[] = {
    {"ask", ask, METH_VARARGS, NULL},
    {"get", get, METH_VARARGS, NULL},
    {"commands", commands, METH_NOARGS, NULL},
    {"version", version, METH_NOARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "alphacalc._core",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__core(void); /* NOLINT(bugprone-reserved-identifier) */
PyMODINIT_FUNC PyInit__core(void)
{
    return PyModuleDef_Init(&definition);
}
