package io.tarn.cdc.type;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * MySQL's stored form of a decimal: big-endian groups of nine digits, counted outwards from the point. The first bit is
 * set for positive numbers, and negative ones have all bits inverted.
 */
final class PackedDecimal {
    private static final int GROUP_DIGITS = 9;
    private static final int[] WIDTH_BY_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private final int scale;
    private final int[] widths;
    private final long[] weights;

    PackedDecimal(int precision, int scale) {
        this.scale = scale;
        int whole = precision - scale;
        var digits = new int[whole / GROUP_DIGITS + scale / GROUP_DIGITS + 2];
        Arrays.fill(digits, GROUP_DIGITS);
        digits[0] = whole % GROUP_DIGITS;
        digits[digits.length - 1] = scale % GROUP_DIGITS;
        var groups = Arrays.stream(digits).filter(count -> count > 0).toArray();
        widths = Arrays.stream(groups).map(count -> WIDTH_BY_DIGITS[count]).toArray();
        weights = Arrays.stream(groups)
                .mapToLong(count -> Math.powExact(10L, count))
                .toArray();
    }

    int width() {
        return Arrays.stream(widths).sum();
    }

    /** For up to 18 digits. */
    long readUnscaled(ByteCursor in) {
        boolean negative = isNegative(in);
        long value = 0;
        for (int group = 0; group < widths.length; group++) {
            value = value * weights[group] + readGroup(in, group, negative);
        }
        return negative ? -value : value;
    }

    BigDecimal read(ByteCursor in) {
        boolean negative = isNegative(in);
        var value = BigInteger.ZERO;
        for (int group = 0; group < widths.length; group++) {
            value = value.multiply(BigInteger.valueOf(weights[group]))
                    .add(BigInteger.valueOf(readGroup(in, group, negative)));
        }
        return new BigDecimal(negative ? value.negate() : value, scale);
    }

    private static boolean isNegative(ByteCursor in) {
        return in.remaining() > 0 && in.bytes()[in.position()] >= 0;
    }

    private long readGroup(ByteCursor in, int group, boolean negative) {
        int bits = widths[group] * Byte.SIZE;
        long value = in.bigEndian(widths[group]) ^ (group == 0 ? 1L << (bits - 1) : 0);
        return negative ? value ^ ((1L << bits) - 1) : value;
    }
}
