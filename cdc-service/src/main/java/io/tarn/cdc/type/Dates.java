package io.tarn.cdc.type;

import java.time.Month;
import java.time.Year;
import java.util.Locale;

/**
 * Dates as MySQL packs them into 17 bits and more: {@code (year * 13 + month) * 32 + day}. Any part may be zero, and the
 * day may be past the end of its month.
 */
final class Dates {
    private static final int DAYS_FROM_MARCH_OF_YEAR_0_TO_1970 = 719_468;

    private Dates() {}

    static int pack(int year, int month, int day) {
        return (year * 13 + month) << 5 | day;
    }

    static boolean exists(int date) {
        int month = month(date);
        int day = day(date);
        return year(date) > 0
                && month > 0
                && day > 0
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year(date))));
    }

    /** Counts years from March, so that the leap day comes last. */
    static long epochDay(int date) {
        int month = month(date);
        int year = year(date) - (month <= 2 ? 1 : 0);
        int dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day(date) - 1;
        return 365L * year + year / 4 - year / 100 + year / 400 + dayOfYear - DAYS_FROM_MARCH_OF_YEAR_0_TO_1970;
    }

    static String text(int date) {
        return String.format(Locale.ROOT, "%04d-%02d-%02d", year(date), month(date), day(date));
    }

    private static int year(int date) {
        return (date >> 5) / 13;
    }

    private static int month(int date) {
        return (date >> 5) % 13;
    }

    private static int day(int date) {
        return date & 31;
    }
}
