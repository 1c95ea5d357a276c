package io.tarn.common.outside;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;

/** A table of an outside catalog, as it was when it was loaded. */
public record OutsideTable(TableIdentifier name, TableMetadata metadata, TableOperations operations) {
    OutsideTable(TableIdentifier name, TableOperations operations) {
        this(name, operations.current(), operations);
    }

    public FileIO io() {
        return operations.io();
    }
}
