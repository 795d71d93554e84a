ctypedef struct Text:
    int kind
    const void* data
    Py_ssize_t length
