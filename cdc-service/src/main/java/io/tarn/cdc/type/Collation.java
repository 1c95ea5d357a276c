package io.tarn.cdc.type;

import java.util.Locale;

/** A character set, and the rules by which MySQL compares its text. */
public record Collation(String characterSet, String name) {
    public static final Collation BINARY = new Collation("binary", "binary");

    /** Takes a collation's name, in any case and with {@code utf8} for {@code utf8mb3}. */
    public static Collation named(String name) {
        var canonical = name.toLowerCase(Locale.ROOT).replaceFirst("^utf8_", "utf8mb3_");
        int end = canonical.indexOf('_');
        return new Collation(end < 0 ? canonical : canonical.substring(0, end), canonical);
    }

    /** The collation that a character set has when none is named. */
    public static Collation defaultOf(String characterSet, boolean mariadb) {
        var set = characterSet.toLowerCase(Locale.ROOT);
        return named(set
                + switch (set) {
                    case "binary" -> "";
                    case "utf8mb4" -> mariadb ? "_general_ci" : "_0900_ai_ci";
                    case "latin1", "dec8", "swe7" -> "_swedish_ci";
                    case "big5", "gb2312", "gbk", "gb18030" -> "_chinese_ci";
                    case "ujis", "sjis", "cp932", "eucjpms" -> "_japanese_ci";
                    case "euckr" -> "_korean_ci";
                    case "hp8" -> "_english_ci";
                    case "tis620" -> "_thai_ci";
                    case "latin5" -> "_turkish_ci";
                    default -> "_general_ci";
                });
    }

    /** The collation of the same character set that compares by code. */
    public Collation byCode() {
        return isBinary() ? this : named(characterSet + "_bin");
    }

    public boolean isBinary() {
        return equals(BINARY);
    }

    /** Whether the character set is sure to store the text and give it back unchanged. */
    public boolean holds(String text) {
        return text.codePoints().allMatch(point -> switch (characterSet) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "binary" -> true;
            case "utf8mb3", "ucs2" -> Character.isBmpCodePoint(point);
            case "latin1" -> point < 0x80 || (point >= 0xA0 && point <= 0xFF);
            case "swe7" -> point < '@' || (point < 0x80 && Character.isLetter(point));
            default -> point < 0x7E && point != '\\';
        });
    }

    boolean storesAsAscii(String text) {
        return !isBinary()
                && !characterSet.matches("ucs2|utf16.*|utf32")
                && holds(text)
                && text.chars().allMatch(unit -> unit < 0x80);
    }

    /** Whether text keeps its value in the lake when MySQL converts it from the other character set to this one. */
    boolean holdsAllOf(Collation other) {
        return characterSet.equals(other.characterSet) || (characterSet.equals("utf8mb4") && !other.isBinary());
    }

    int maxBytesPerCharacter() {
        return switch (characterSet) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8mb3", "ujis", "eucjpms" -> 3;
            case "ucs2", "big5", "sjis", "cp932", "euckr", "gb2312", "gbk" -> 2;
            default -> 1;
        };
    }
}
