// The readiness evaluator "marker": ready once a path exists on the target.
// It needs no C library, and follows docs/abi.md alone.

#define IMPORT(name) __attribute__((import_module("belay"), import_name(name)))

IMPORT("read") void host_read(char *into);
IMPORT("call") int host_call(const char *name, int name_size, const char *argument, int argument_size);
IMPORT("reply") void host_reply(const char *json, int size);

#define TEXT(literal) literal, sizeof literal - 1

enum { PAGE = 65536 };
extern char __heap_base; // from the linker: where free memory starts

// take returns the bytes that the host has waiting, in the place of any earlier ones.
static const char *take(unsigned long size) {
    unsigned long pages = ((unsigned long)&__heap_base + size) / PAGE + 1, have = __builtin_wasm_memory_size(0);
    if (pages > have && __builtin_wasm_memory_grow(0, pages - have) == -1) __builtin_trap();
    host_read(&__heap_base);
    (&__heap_base)[size] = 0;
    return &__heap_base;
}

// end_of returns the end of the JSON value at p. The host writes no white space.
static const char *end_of(const char *p) {
    for (int depth = 0;; p++) {
        if (*p == '"') {
            while (*++p != '"') p += *p == '\\';
        } else if (*p == '{' || *p == '[') {
            depth++;
        } else if (depth == 0 && (*p == ',' || *p == ':' || *p == '}' || *p == ']' || *p == '\n' || !*p)) {
            return p;
        } else if (*p == '}' || *p == ']') {
            depth--;
        }
    }
}

// member returns the value that has a quoted name in the object at p, or 0.
static const char *member(const char *p, const char *name) {
    while (*p != '}' && *++p != '}') {
        const char *value = end_of(p) + 1, *n = name;
        while (*n && *p == *n) p++, n++;
        if (!*n) return value;
        p = end_of(value);
    }
    return 0;
}

__attribute__((export_name("belay_v1"))) void serve(int size) {
    const char *header = take(size);
    const char *first_call = end_of(header) + 1; // the host sends any others again
    const char *path = member(member(first_call, "\"spec\""), "\"path\"");

    // The path is a JSON string already, which is just what the host function takes.
    int answer_size = host_call(TEXT("exists"), path, end_of(path) - path);
    const char *answer = take(answer_size), *result = member(answer, "\"result\"");

    if (member(answer, "\"error\"")) {
        host_reply(answer, answer_size); // an error has the same shape in a reply
    } else if (result && *result == 't') {
        host_reply(TEXT("{\"state\":\"ready\",\"reason\":\"the marker is there\"}"));
    } else {
        host_reply(TEXT("{\"state\":\"pending\",\"reason\":\"there is no marker yet\"}"));
    }
}
