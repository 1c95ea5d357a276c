package io.tarn.catalog.access;

import io.tarn.common.definition.CatalogRights;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import org.apache.iceberg.catalog.Namespace;

/** Who sent a request. The names of Tarn's own two tokens are none that a client can have. */
public record Caller(String name, CatalogRights rights) {
    static final Caller ADMIN = new Caller("(admin)", CatalogRights.ALL);
    static final Caller READER = new Caller("(read-only)", CatalogRights.READ_ALL);

    public void requireRead(Namespace namespace) {
        require(rights.mayRead(namespace), "read", namespace);
    }

    public void requireWrite(Namespace namespace) {
        require(rights.mayWrite(namespace), "write", namespace);
    }

    /** A namespace on the way to one that the caller may read looks empty but for that way. */
    public void requireSight(Namespace namespace) {
        require(rights.mayRead(namespace) || !rights.waysDownFrom(namespace).isEmpty(), "read", namespace);
    }

    private void require(boolean allowed, String verb, Namespace namespace) {
        if (!allowed) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "the client %s may not %s in the namespace %s. Use one that has that right."
                            .formatted(name, verb, namespace));
        }
    }
}
