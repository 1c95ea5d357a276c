package io.tarn.cdc.ddl;

import io.tarn.cdc.schema.SourceName;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;

/** The tables that a statement logged as SQL may have written. Where its words leave doubt, there are too many. */
record Targets(Context context, Words words) {
    private static final String[] NEVER_A_TABLE = {
        "AS",
        "AND",
        "DELETE",
        "FROM",
        "IGNORE",
        "INNER",
        "JOIN",
        "LEFT",
        "LOW_PRIORITY",
        "ON",
        "OR",
        "SELECT",
        "TABLE",
        "UPDATE",
        "USING",
        "WHERE"
    };

    Collection<SourceName> of(int start) {
        int verb = words.find(start, "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD");
        if (words.get(verb).is("INSERT", "REPLACE")) {
            int table = words.skip(verb + 1, "LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
            return List.of(context.name(words, table));
        }
        if (words.get(verb).is("LOAD")) {
            return List.of(context.name(words, words.find(verb, "TABLE") + 1));
        }
        return between(verb, words.find(verb, "SET", "WHERE", "ORDER", "LIMIT"));
    }

    /** Every name after the first index and before the second. */
    Collection<SourceName> between(int after, int before) {
        var names = new LinkedHashSet<SourceName>();
        for (int at = after + 1; at < before && words.has(at); at++) {
            if (words.get(at).mayBeName()
                    && !words.get(at).is(NEVER_A_TABLE)
                    && !words.get(at - 1).is(".")) {
                names.add(context.name(words, at));
            }
        }
        return names;
    }
}
