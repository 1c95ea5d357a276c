package io.tarn.catalog.store;

import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;

/** What a name in a namespace stands for. The failures are worded as Iceberg's own catalogs word them. */
public enum Kind {
    TABLE("Table"),
    VIEW("View");

    private final String word;

    Kind(String word) {
        this.word = word;
    }

    public RuntimeException missing(TableIdentifier name) {
        return this == TABLE
                ? new NoSuchTableException("Table does not exist: %s", name)
                : new NoSuchViewException("View does not exist: %s", name);
    }

    /** One of this kind has the name that a new table or view wants. */
    public AlreadyExistsException has(TableIdentifier name, Kind wanted) {
        return new AlreadyExistsException(
                "%s%s already exists: %s", word, this == wanted ? "" : " with same name", name);
    }

    AlreadyExistsException blocksRename(TableIdentifier from, TableIdentifier to) {
        return new AlreadyExistsException("Cannot rename %s to %s. %s already exists", from, to, word);
    }
}
