package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.syntax.Guard;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A layer's definition, parsed.
 *
 * @param query gives the layer's rows
 * @param cube present for a gold layer of dimensions and measures, also where its SQL spells them out
 * @param whyNoCube empty if there is one
 * @param fingerprint covers all that shapes the table
 */
public record Layer(
        String name,
        LayerSpec spec,
        Statement query,
        @Nullable Cube cube,
        String whyNoCube,
        String fingerprint) {
    private Layer(String name, LayerSpec spec, Statement query, @Nullable Cube cube, String whyNoCube) {
        this(name, spec, query, cube, whyNoCube, fingerprint(spec, query, cube));
    }

    public static Layer of(String name, LayerSpec spec, Functions functions) {
        var cube = spec.sql() == null ? Cube.of(spec, functions) : null;
        var query = Statement.parse(cube == null ? requireNonNull(spec.sql()) : cube.groups("1"));
        check(name, spec, query, functions);
        if (cube != null) {
            return new Layer(name, spec, query, cube, "");
        }
        if (spec.kind() == LayerSpec.Kind.SILVER) {
            return new Layer(name, spec, query, null, "it is silver");
        }
        try {
            var found = PlainGrouping.read(spec.target(), query, functions);
            return new Layer(name, spec, Statement.parse(found.groups("1")), found, "");
        } catch (NeedsRebuild notPlain) {
            return new Layer(name, spec, query, null, notPlain.reason());
        }
    }

    /** The name of a silver layer's stream, and of its lease. */
    public static String stream(String layer) {
        return LayerEndpoints.unit(layer).toString();
    }

    private static void check(String name, LayerSpec spec, Statement query, Functions functions) {
        var guard = new Guard(functions);
        guard.checkStatement(query.tokens());
        Stream.concat(
                        spec.orderBy().stream(),
                        Stream.of(spec.partitionBy(), spec.ttl()).filter(Objects::nonNull))
                .forEach(expression -> guard.checkExpression(new Tokens(expression)));
        if (!query.tokens().get(0).is("SELECT", "WITH", "FROM", "(")) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL, "the SQL of layer '%s' is not a query. Write a SELECT.".formatted(name));
        }
        if (query.references().stream().anyMatch(reference -> reference.asOf() != null)) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "layer '%s' travels in time, but a layer reads its inputs as they are now. Leave out AS OF."
                            .formatted(name));
        }
    }

    public TableName table() {
        return spec.target();
    }

    public Set<TableName> inputs() {
        return query.tables();
    }

    public boolean followsCommits() {
        return spec.refresh().equals(LayerSpec.ON_COMMIT);
    }

    public TarnException tableIsTaken() {
        return new TarnException(
                ErrorCode.TABLE_NOT_OWNED,
                "%s exists, and is not the table of layer '%s'. Choose another name, or drop that table."
                        .formatted(table(), name));
    }

    private static String fingerprint(LayerSpec spec, Statement query, @Nullable Cube cube) {
        ObjectNode shaping = Json.MAPPER.valueToTree(spec);
        shaping.remove(List.of("refresh", "paused", "retention"));
        if (spec.sql() != null && cube != null) {
            shaping.put("states", true);
        }
        if (query.convertsDates()) {
            shaping.put("true_dates", true);
        }
        return Long.toHexString(Hashing.xxh3_64().hashCharsToLong(shaping.toString()));
    }
}
