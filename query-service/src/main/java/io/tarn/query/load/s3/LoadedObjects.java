package io.tarn.query.load.s3;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.state.Sql;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The objects that a load has taken. A key counts once, whatever is stored under it later. */
public record LoadedObjects(Sql sql, String load) {
    /** @param etags by key */
    public void put(Map<String, String> etags) {
        if (!etags.isEmpty()) {
            sql.update(
                    """
                    INSERT INTO load_objects SELECT $1::text, * FROM unnest($2::text[], $3::text[])
                    ON CONFLICT (name, key) DO UPDATE SET etag = excluded.etag""",
                    load,
                    etags.keySet().toArray(String[]::new),
                    etags.values().toArray(String[]::new));
        }
    }

    /** The ETags under which those of the objects that are loaded were. */
    Map<String, String> among(List<S3Object> objects) {
        return sql
                .query(
                        "SELECT key, etag FROM load_objects WHERE name = $1 AND key = ANY ($2::text[])",
                        load,
                        objects.stream().map(S3Object::key).toArray(String[]::new))
                .stream()
                .collect(toMap(row -> row.getString(0), row -> row.getString(1)));
    }

    static Map<String, String> etags(List<S3Object> objects) {
        return objects.stream().collect(toMap(S3Object::key, S3Object::eTag));
    }
}
