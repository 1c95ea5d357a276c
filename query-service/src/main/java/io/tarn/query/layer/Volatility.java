package io.tarn.query.layer;

import io.tarn.query.clickhouse.Functions;
import java.util.HashSet;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds functions, such as {@code now()}, whose results can change while the inputs stay the same. */
public final class Volatility {
    private Volatility() {}

    /** @return the reason to rebuild, if there is one */
    public static Optional<String> of(Layer layer, Inputs inputs, Functions functions) {
        var tokens = layer.query().tokens();
        var columns = inputs.columns().map(column -> column.name()).collect(Collectors.toCollection(HashSet::new));
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.get(index - 1).is("AS")
                    || tokens.get(index - 1).is(".")
                    || tokens.get(index + 1).is(".")) {
                columns.add(tokens.get(index).value());
            }
        }
        // Some functions, such as CURRENT_DATE, need no brackets.
        return IntStream.range(0, tokens.size())
                .filter(index -> tokens.isCall(index)
                        || (tokens.get(index).isName()
                                && !columns.contains(tokens.get(index).value())))
                .mapToObj(index -> tokens.get(index).value())
                .filter(name ->
                        functions.isScalar(name) && !functions.isDeterministic(name) && !name.equals("arrayJoin"))
                .findFirst()
                .map("its SQL calls %s(), whose result can change by itself"::formatted);
    }
}
