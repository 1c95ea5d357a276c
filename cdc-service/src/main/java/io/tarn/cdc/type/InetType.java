package io.tarn.cdc.type;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** MariaDB's INET4 and INET6, kept as they print. */
record InetType(int version) implements MysqlType {
    private static final int GROUPS = 8;

    @Override
    public DataType lakeType() {
        return DataType.Primitive.STRING;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return Content.AS_IS.inResult();
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        int width = version == 4 ? 4 : 2 * GROUPS;
        logged.expect(LoggedType.STRING, width, this);
        Content printed = (bytes, start, length, out) -> {
            var address = ByteBuffer.allocate(width).put(0, bytes, start, length);
            ((BytesVector) out).append(version == 4 ? dotted(address, 0) : grouped(address));
        };
        return printed.inBinlog(1);
    }

    private static String dotted(ByteBuffer address, int from) {
        return IntStream.range(from, from + 4)
                .mapToObj(at -> Integer.toString(address.get(at) & 0xFF))
                .collect(joining("."));
    }

    /** The first of the longest runs of zero groups is left out, even if it is a single group. */
    private static String grouped(ByteBuffer address) {
        int gapStart = 0;
        int gapLength = 0;
        int run = 0;
        for (int group = 0; group < GROUPS; group++) {
            run = address.getChar(2 * group) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapStart = group + 1 - run;
                gapLength = run;
            }
        }
        if (gapStart == 0 && (gapLength == 6 || (gapLength == 5 && address.getChar(10) == 0xFFFF))) {
            return (gapLength == 6 ? "::" : "::ffff:") + dotted(address, 12);
        }
        return gapLength == 0
                ? hex(address, 0, GROUPS)
                : hex(address, 0, gapStart) + "::" + hex(address, gapStart + gapLength, GROUPS);
    }

    private static String hex(ByteBuffer address, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(group -> Integer.toHexString(address.getChar(2 * group)))
                .collect(joining(":"));
    }

    @Override
    public String toString() {
        return "inet" + version;
    }
}
