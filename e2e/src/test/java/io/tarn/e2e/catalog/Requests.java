package io.tarn.e2e.catalog;

/** Bodies of the REST spec, for {@link RawHttp}. */
final class Requests {
    private Requests() {}

    static String namespace(String... levels) {
        return "{'namespace': ['%s']}".formatted(String.join("', '", levels));
    }

    static String table(String name) {
        return table(name, "'properties': {}");
    }

    static String table(String name, String moreFields) {
        return "{'name': '%s', %s, 'schema': {'type': 'struct', 'fields': [{'id': 1, 'name': 'id', 'type': 'long', 'required': false}]}}"
                .formatted(name, moreFields);
    }

    /** It has no requirements, so only an idempotency key keeps it from being applied twice. */
    static String setProperty(String key) {
        return "{'requirements': [], 'updates': [{'action': 'set-properties', 'updates': {'%s': 'set'}}]}"
                .formatted(key);
    }

    static String rename(String fromNamespace, String from, String toNamespace, String to) {
        return "{'source': {'namespace': ['%s'], 'name': '%s'}, 'destination': {'namespace': ['%s'], 'name': '%s'}}"
                .formatted(fromNamespace, from, toNamespace, to);
    }
}
