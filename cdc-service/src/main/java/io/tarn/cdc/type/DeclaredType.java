package io.tarn.cdc.type;

import io.tarn.cdc.type.Storage.Layout;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A type as a statement or information_schema spells it.
 *
 * @param name in lower case, and not a synonym
 * @param sizes the numbers in its brackets
 * @param collation needed by the types that hold text
 */
public record DeclaredType(
        String name,
        List<Integer> sizes,
        boolean unsigned,
        @Nullable Collation collation,
        List<String> labels) {
    /** Empty for a type that Tarn does not know, or that lacks its collation. */
    public Optional<MysqlType> resolve(boolean mariadb) {
        return Optional.ofNullable(
                switch (name) {
                    case "tinyint" -> new IntegerType(1, unsigned);
                    case "smallint" -> new IntegerType(2, unsigned);
                    case "mediumint" -> new IntegerType(3, unsigned);
                    case "int" -> new IntegerType(4, unsigned);
                    case "bigint" -> new IntegerType(8, unsigned);
                    case "decimal" -> new DecimalType(size(0, 0) == 0 ? 10 : size(0, 0), size(1, 0), unsigned);
                    case "float" -> FloatingType.of(Float.BYTES, sizes, unsigned, !mariadb);
                    case "double" -> FloatingType.of(Double.BYTES, sizes, unsigned, !mariadb);
                    case "bit" -> new BitType(Math.max(1, size(0, 1)));
                    case "year" -> size(0, 4) == 2 ? null : new YearType();
                    case "date" -> new DateType();
                    case "datetime" -> new DateTimeType(size(0, 0));
                    case "timestamp" -> new TimestampType(size(0, 0));
                    case "time" -> new TimeType(size(0, 0));
                    case "char" -> string(new Storage(Layout.FIXED, size(0, 1)));
                    case "varchar" -> string(new Storage(Layout.VARYING, size(0, 0)));
                    case "tinytext" -> string(Storage.large(1));
                    case "text" -> string(largeFor(collation == null ? 1 : collation.maxBytesPerCharacter()));
                    case "mediumtext" -> string(Storage.large(3));
                    case "longtext" -> string(Storage.large(4));
                    case "binary" -> new BinaryType(new Storage(Layout.FIXED, size(0, 1)));
                    case "varbinary" -> new BinaryType(new Storage(Layout.VARYING, size(0, 0)));
                    case "tinyblob" -> new BinaryType(Storage.large(1));
                    case "blob" -> new BinaryType(largeFor(1));
                    case "mediumblob" -> new BinaryType(Storage.large(3));
                    case "longblob" -> new BinaryType(Storage.large(4));
                    case "enum" -> collation == null ? null : new EnumType(labels, collation);
                    case "set" -> collation == null ? null : new SetType(labels, collation);
                    case "json" ->
                        mariadb ? new TextType(Storage.large(4), Collation.named("utf8mb4_bin")) : new JsonType();
                    case "vector" -> new VectorType(size(0, VectorType.DEFAULT_DIMENSIONS));
                    case "uuid" -> new UuidType();
                    case "inet4" -> new InetType(4);
                    case "inet6" -> new InetType(6);
                    case "geomcollection", "geometrycollection" -> new SpatialType("geometrycollection");
                    case "geometry",
                            "point",
                            "linestring",
                            "polygon",
                            "multipoint",
                            "multilinestring",
                            "multipolygon" -> new SpatialType(name);
                    default -> null;
                });
    }

    private int size(int index, int otherwise) {
        return index < sizes.size() ? sizes.get(index) : otherwise;
    }

    private Storage largeFor(int bytesPerCharacter) {
        return size(0, 0) == 0 ? Storage.large(2) : Storage.largeHolding((long) size(0, 0) * bytesPerCharacter);
    }

    private @Nullable MysqlType string(Storage storage) {
        if (collation == null) {
            return null;
        }
        return collation.isBinary() ? new BinaryType(storage) : new TextType(storage, collation);
    }
}
