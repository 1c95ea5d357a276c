package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;

/** Times of day and durations, as microseconds. */
final class Clock {
    static final int MAX_FRACTION = 6;
    static final long SECOND = 1_000_000;
    static final long DAY = 86_400 * SECOND;

    private static final int[] MICROS_BY_DIGITS = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};

    private Clock() {}

    static long of(long hours, long minutes, long seconds) {
        return ((hours * 60 + minutes) * 60 + seconds) * SECOND;
    }

    /** From the number that reads as hhmmss. */
    static long ofDigits(long digits) {
        return of(digits / 10_000, digits / 100 % 100, digits % 100);
    }

    /** From six bits each for seconds and minutes, with the hours above them. */
    static long ofBits(long bits) {
        return of(bits >> 12, (bits >> 6) & 63, bits & 63);
    }

    /** The worth of the last of that many digits after the point. */
    static int unit(int digits) {
        return MICROS_BY_DIGITS[digits];
    }

    static int fractionWidth(int digits) {
        return (digits + 1) / 2;
    }

    /** Each stored byte of a fraction stands for two digits. */
    static long readFraction(ByteCursor in, int width) {
        return in.bigEndian(width) * unit(2 * width);
    }

    static String text(long micros, int digits) {
        var text = new BytesVector(1);
        print(micros, digits, text);
        text.endValue();
        return text.text(0);
    }

    static void print(long micros, int digits, BytesVector out) {
        if (micros < 0) {
            out.extend('-');
        }
        long magnitude = Math.abs(micros);
        int seconds = (int) (magnitude / SECOND);
        int hours = seconds / 3600;
        printDigits(hours, hours < 100 ? 2 : 3, out);
        out.extend(':');
        printDigits(seconds / 60 % 60, 2, out);
        out.extend(':');
        printDigits(seconds % 60, 2, out);
        if (digits > 0) {
            out.extend('.');
            printDigits((int) (magnitude % SECOND) / unit(digits), digits, out);
        }
    }

    private static void printDigits(int value, int count, BytesVector out) {
        for (int weight = unit(MAX_FRACTION + 1 - count); weight > 0; weight /= 10) {
            out.extend('0' + value / weight % 10);
        }
    }

    static String declared(String name, int digits) {
        return digits == 0 ? name : name + "(" + digits + ")";
    }
}
