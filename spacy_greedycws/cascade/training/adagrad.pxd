from libc.stdint cimport int32_t, uint8_t, uint16_t

cdef class AdaGradOptimizer:
    cdef const int32_t[::1] starts
    cdef const uint8_t[::1] lengths
    cdef const int32_t[:, ::1] features
    cdef const float[:, ::1] masks
    cdef const uint16_t[:, ::1] window_feature_ids
    cdef const float[::1] targets, priors
    # For each feature, its weights followed by their accumulated squared gradients.
    cdef float[:, ::1] state, window_state

    cdef void process_sentence(
        self, Py_ssize_t first, Py_ssize_t count, Py_ssize_t first_match, Py_ssize_t last_match,
        float rate, float* sums, float* logits,
    ) noexcept nogil
