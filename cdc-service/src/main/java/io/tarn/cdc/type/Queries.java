package io.tarn.cdc.type;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Blocking access to the source, as a user who may only have SELECT and the replication grants. */
public interface Queries {
    /** Binds the parameters to {@code ?} marks. Every value comes as text; binary ones are decoded as UTF-8. */
    List<List<@Nullable String>> rows(String sql, Object... parameters);

    Dialect dialect();
}
