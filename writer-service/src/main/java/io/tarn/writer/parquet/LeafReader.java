package io.tarn.writer.parquet;

import static java.util.Objects.requireNonNull;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks forward through one Parquet column, a page at a time. */
final class LeafReader {
    private static final int SCAN_STEP = 1 << 20;
    private static final int LOOK_UP_STEP = 32 << 10;

    private final ParquetFile file;
    private final int leaf;
    private final DataType type;
    private final PageDecoder decoder;
    private int group = -1;
    private ByteRanges.@Nullable Cursor in;
    private @Nullable Vector dictionary;
    private Page page;
    private int index;
    /** The rows that have begun before {@link #index}. */
    private long row;

    LeafReader(ParquetFile file, List<String> path, DataType type) {
        this.file = file;
        this.type = type;
        var column = file.schema().getColumnDescription(path.toArray(String[]::new));
        leaf = file.schema().getColumns().indexOf(column);
        decoder = new PageDecoder(column, type);
        page = emptyPage(0);
    }

    /** How many values the current page still has. It turns the page if need be, and gives 0 at the file's end. */
    int available() throws IOException {
        while (index == page.values().size()) {
            if (group >= 0 && page.end() < chunkEnd()) {
                var next = load(page.end(), this::dictionary);
                page = next == null ? emptyPage(requireNonNull(in).position()) : next;
                index = 0;
            } else if (row < file.rows()) {
                moveTo(group + 1, file.chunk(group + 1, leaf).getStartingPos(), row);
            } else {
                return 0;
            }
        }
        return page.values().size() - index;
    }

    /** For a column that is not nested. The page must have that many rows left. */
    void copyRows(Vector target, int rows) {
        var values = page.values();
        for (int end = index + rows; index < end; index++) {
            target.appendFrom(values, index);
        }
        row += rows;
    }

    int definition() throws IOException {
        available();
        return page.definitions()[index];
    }

    /** 0 at the file's end too. */
    int repetition() throws IOException {
        return available() == 0 ? 0 : page.repetitions()[index];
    }

    void copyNested(Vector target) throws IOException {
        available();
        target.appendFrom(page.values(), index);
        skipNested();
    }

    void skipNested() throws IOException {
        row += repetition() == 0 ? 1 : 0;
        index++;
    }

    /** Moves forward to the start of a row, and reads no page before it if the file has an offset index. */
    void seek(long target) throws IOException {
        if (target > row) {
            jumpTowards(target);
        }
        while (row < target) {
            int values = available();
            if (page.repetitions().length == 0) {
                int skipped = (int) Math.min(values, target - row);
                index += skipped;
                row += skipped;
            } else {
                do {
                    skipNested();
                } while (repetition() > 0);
            }
        }
    }

    private void jumpTowards(long target) throws IOException {
        int targetGroup = file.groupOf(target);
        var chunk = file.chunk(targetGroup, leaf);
        long offset = chunk.getStartingPos();
        long firstRow = file.firstRow(targetGroup);
        for (var location : file.pagesOf(chunk)) {
            if (file.firstRow(targetGroup) + location.getFirst_row_index() > target) {
                break;
            }
            offset = location.getOffset();
            firstRow = file.firstRow(targetGroup) + location.getFirst_row_index();
        }
        if (firstRow > row || group < 0) {
            moveTo(targetGroup, offset, firstRow);
        }
    }

    private void moveTo(int targetGroup, long offset, long firstRow) {
        if (targetGroup != group) {
            group = targetGroup;
            dictionary = null;
            in = null;
        }
        page = emptyPage(offset);
        index = 0;
        row = firstRow;
    }

    private Vector dictionary() throws IOException {
        if (dictionary == null) {
            var resume = in;
            in = null;
            var entries = load(file.chunk(group, leaf).getStartingPos(), null);
            in = resume;
            if (entries == null) {
                throw new IOException("a column lacks its dictionary");
            }
            dictionary = entries.values();
        }
        return dictionary;
    }

    /** @param entries null to load the dictionary itself */
    private @Nullable Page load(long offset, PageDecoder.@Nullable Dictionary entries) throws IOException {
        var cache = file.cache();
        var key = new PageCache.Key(file.location(), entries == null ? -offset : offset, type);
        var loaded = cache == null ? null : cache.get(key);
        if (loaded != null) {
            return loaded;
        }
        if (in == null || in.position() != offset) {
            in = file.bytes().cursor(offset, chunkEnd(), cache == null && entries != null ? SCAN_STEP : LOOK_UP_STEP);
        }
        loaded = decoder.read(in, file.chunk(group, leaf).getCodec(), entries);
        if (cache != null && loaded != null) {
            cache.put(key, loaded);
        }
        return loaded;
    }

    private long chunkEnd() {
        var chunk = file.chunk(group, leaf);
        return chunk.getStartingPos() + chunk.getTotalSize();
    }

    private Page emptyPage(long end) {
        return new Page(type.newVector(0), new int[0], new int[0], end);
    }
}
