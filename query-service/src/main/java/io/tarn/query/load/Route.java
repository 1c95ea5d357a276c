package io.tarn.query.load;

import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.S3Path;
import io.tarn.common.json.Json;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.load.run.Target;
import java.util.Arrays;

/**
 * What a load's progress is about. With another source or target, it starts afresh.
 *
 * @param source for S3 only the bucket, so that a wider path loads no object again
 * @param start how the definition said to begin
 */
record Route(String source, String connection, TableName table, String start) {
    static Route of(LoadSpec spec, ClickHouse target) {
        var from = spec.from();
        var address =
                from.kind() == LoadSource.Kind.S3 ? S3Path.parse(from.address()).bucket() : from.address();
        return new Route(
                from.connection() + "/" + address,
                spec.into().connection(),
                Target.name(spec.into().table(), target),
                Json.write(Arrays.asList(spec.startFrom(), from.snapshot(), from.asOf())));
    }

    boolean hasSameEnds(Route other) {
        return source.equals(other.source) && connection.equals(other.connection) && table.equals(other.table);
    }
}
