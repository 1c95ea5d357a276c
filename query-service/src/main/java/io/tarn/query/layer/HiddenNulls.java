package io.tarn.query.layer;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.lake.NestedNulls;
import io.tarn.query.lake.Stamps;
import io.tarn.query.lake.Version;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.NestedField;

/** ClickHouse has no NULL list, map or struct, and reads one as empty. This finds what that means for one statement. */
public final class HiddenNulls {
    private static final String[] NULL_TESTS = {"isNull", "isNotNull", "count", "coalesce", "ifNull"};

    /** MySQL's, which are never empty. */
    private final Set<String> vectors = new HashSet<>();

    /** Each with its table. */
    private final Map<String, TableName> nullable = new TreeMap<>();

    private final Set<String> plain = new HashSet<>();
    private final Tokens tokens;

    public HiddenNulls(Statement statement, Collection<Version> versions) {
        tokens = statement.tokens();
        for (Version version : versions) {
            var snapshot = Optional.ofNullable(version.snapshot());
            boolean isJobs = snapshot.flatMap(Stamps::commit).isPresent()
                    && snapshot.flatMap(Stamps::layerMark).isEmpty();
            for (NestedField column : version.schema().columns()) {
                if (!NestedNulls.mayBeIn(version, column)) {
                    plain.add(column.name());
                } else {
                    nullable.put(column.name(), version.name());
                    if (isJobs && NestedNulls.isVector(column.type())) {
                        vectors.add(column.name());
                    }
                }
            }
        }
        vectors.removeAll(plain);
    }

    /** Refuses a question to which ClickHouse would answer that there are no NULLs. */
    public void checkNotAskedFor() {
        for (int index = 0; index < tokens.size() && !nullable.isEmpty(); index++) {
            var name = tokens.get(index).value();
            int start = tokens.get(index).isName() && nullable.containsKey(name) && !plain.contains(name)
                    ? tokens.startOfPrimary(index)
                    : -1;
            boolean isTested = tokens.get(index + 1).is("IS")
                    || (tokens.get(start - 2).is(NULL_TESTS)
                            && tokens.get(start - 1).is("(")
                            && tokens.get(index + 1).is(")", ","));
            if (start >= 0 && isTested) {
                throw new TarnException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "column '%s' of %s cannot be tested for NULL, since ClickHouse reads a NULL list, map or struct as empty. Test empty(%s), or a field of the struct. A MySQL VECTOR is empty only where it is NULL."
                                .formatted(
                                        name,
                                        nullable.get(name),
                                        tokens.get(index).text()));
            }
        }
    }

    /** Whether this column of the result is a MySQL VECTOR as it was read, so that empty means NULL. */
    public boolean isVector(String column) {
        var namings = IntStream.range(0, tokens.size())
                .filter(index -> tokens.get(index).is("AS")
                        && tokens.get(index + 1).value().equals(column))
                .toArray();
        return namings.length == 0
                ? vectors.contains(column)
                : Arrays.stream(namings)
                        .allMatch(as -> vectors.contains(tokens.get(as - 1).value())
                                && tokens.get(tokens.startOfPrimary(as - 1) - 1).is("SELECT", "DISTINCT", ","));
    }

    /** One for each such column that the statement may read. */
    public List<String> warnings(boolean ofVectorsToo) {
        var words = IntStream.range(0, tokens.size())
                .filter(index ->
                        !tokens.get(index).is("*") || tokens.get(index - 1).is("SELECT", "DISTINCT", ",", "."))
                .mapToObj(index -> tokens.get(index).value())
                .collect(toSet());
        return nullable.entrySet().stream()
                .filter(column -> (ofVectorsToo || !vectors.contains(column.getKey()))
                        && (words.contains(column.getKey()) || words.contains("*")))
                .map(column ->
                        "a NULL in column '%s' of %s reads as empty, since ClickHouse has no NULL list, map or struct"
                                .formatted(column.getKey(), column.getValue()))
                .toList();
    }
}
