package io.tarn.query.clickhouse;

import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What this ClickHouse says of its functions. Names are compared without regard to case. */
public final class Functions {
    private static final Pattern COMBINATOR = Pattern.compile(
            "(?<=.)(if|array|map|simplestate|state|merge|foreach|distinct|ordefault|ornull|resample|argmin|argmax)$");

    private final ClickHouse clickHouse;
    private volatile @Nullable Map<String, Set<String>> namesByTrait;

    public Functions(ClickHouse clickHouse) {
        this.clickHouse = clickHouse;
    }

    public boolean isTableFunction(String name) {
        return has("table", name);
    }

    public boolean takesLambda(String name) {
        return has("lambda", name);
    }

    /** Whether equal arguments always give an equal result. False for aggregates, and for names it does not know. */
    public boolean isDeterministic(String name) {
        return has("deterministic", name);
    }

    public boolean isScalar(String name) {
        return has("scalar", name);
    }

    public boolean isAggregate(String name) {
        if (has("aggregate", name)) {
            return true;
        }
        var combinator = COMBINATOR.matcher(name.toLowerCase(Locale.ROOT));
        return !isScalar(name) && combinator.find() && isAggregate(name.substring(0, combinator.start()));
    }

    private boolean has(String trait, String name) {
        var known = namesByTrait;
        if (known == null) {
            known = load();
            namesByTrait = known;
        }
        return known.getOrDefault(trait, Set.of()).contains(name.toLowerCase(Locale.ROOT));
    }

    private Map<String, Set<String>> load() {
        return clickHouse.rows("""
                SELECT arrayJoin([if(is_aggregate, 'aggregate', 'scalar'),
                                  if(deterministic, 'deterministic', ''), if(higher_order, 'lambda', '')]), lower(name)
                FROM system.functions
                UNION ALL SELECT 'table', lower(name) FROM system.table_functions""").stream()
                .collect(Collectors.groupingBy(
                        row -> row.get(0).asText(),
                        Collectors.mapping(row -> row.get(1).asText(), toSet())));
    }
}
