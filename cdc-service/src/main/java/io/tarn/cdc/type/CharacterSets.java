package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.batch.BytesVector;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Converts text to UTF-8 exactly as one server does. The JDK's tables differ from MySQL's in many places, so each table
 * is learnt from the server when it is first needed. Threads may share an instance.
 */
public final class CharacterSets {
    private final Queries queries;
    private final Map<String, CodeTable> tables = new ConcurrentHashMap<>();

    public CharacterSets(Queries queries) {
        this.queries = queries;
    }

    /** For text that is not a column's value, such as a statement that a client sent in its own character set. */
    public String decode(byte[] text, Collation collation) {
        var decoded = new BytesVector(1);
        toUtf8(collation).append(text, 0, text.length, decoded);
        return decoded.text(0);
    }

    Content toUtf8(Collation collation) {
        return switch (collation.characterSet()) {
            case "utf8mb4", "utf8mb3" -> Content.AS_IS;
            case "binary" ->
                (bytes, start, length, out) -> ((BytesVector) out).append(new String(bytes, start, length, UTF_8));
            case "ucs2" -> Unicode.UCS2;
            case "utf16" -> Unicode.UTF16;
            case "utf16le" -> Unicode.UTF16LE;
            case "utf32" -> Unicode.UTF32;
            default -> tables.computeIfAbsent(collation.characterSet(), _ -> CodeTable.learn(collation, queries));
        };
    }
}
