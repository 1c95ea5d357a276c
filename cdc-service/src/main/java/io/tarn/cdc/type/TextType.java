package io.tarn.cdc.type;

import io.tarn.cdc.type.Storage.Layout;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import java.util.Optional;

/** CHAR, VARCHAR and TEXT, in any character set. MariaDB's JSON is a LONGTEXT. */
record TextType(Storage storage, Collation collation) implements MysqlType {
    private static final int MAX_VARYING_BYTES = 65_532;

    @Override
    public DataType lakeType() {
        return DataType.Primitive.STRING;
    }

    /** Both the server's results and its log leave out the spaces that pad a CHAR. */
    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return sets.toUtf8(collation).inResult();
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        return storage.binlogReader(logged, this, collation.maxBytesPerCharacter(), sets.toUtf8(collation));
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        boolean mayBeTrimmed = literal.endsWith(" ") && (isPadded() || literal.length() > storage.length());
        if (mayBeTrimmed || !collation.holds(literal)) {
            return false;
        }
        ((BytesVector) out.column(column)).append(literal);
        return true;
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        if (!(former instanceof TextType old)
                || !collation.holdsAllOf(old.collation)
                || (isPadded() && !old.isPadded())) {
            return false;
        }
        return storage.length()
                >= (storage.layout() == Layout.LARGE ? old.maxBytesIn(collation) : old.storage.length());
    }

    private long maxBytesIn(Collation target) {
        int width = collation.maxBytesPerCharacter();
        if (collation.characterSet().equals(target.characterSet())
                || collation.characterSet().equals("utf8mb3")) {
            return storage.maxBytes(width);
        }
        return Math.min(
                storage.length() * target.maxBytesPerCharacter(),
                Storage.large(4).length());
    }

    /** MySQL picks a TEXT that holds as many characters as before, and turns a VARCHAR that outgrows a row into one. */
    @Override
    public Optional<MysqlType> convertedTo(Collation target) {
        int width = target.maxBytesPerCharacter();
        if (target.isBinary() || (storage.layout() == Layout.VARYING && storage.maxBytes(width) > MAX_VARYING_BYTES)) {
            return Optional.empty();
        }
        if (storage.layout() != Layout.LARGE) {
            return Optional.of(new TextType(storage, target));
        }
        var needed = Storage.largeHolding(storage.length() / collation.maxBytesPerCharacter() * width);
        return Optional.of(new TextType(needed, target));
    }

    @Override
    public boolean isPadded() {
        return storage.layout() == Layout.FIXED;
    }

    @Override
    public boolean computesLike(MysqlType former) {
        return collation.equals(former.collation());
    }

    @Override
    public String toString() {
        return storage.declared("char", "text");
    }
}
