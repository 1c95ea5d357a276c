package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import java.util.List;

/** Applies the edits that a session with {@code binlog_row_value_options=PARTIAL_JSON} logs in place of a document. */
public final class JsonDiffs {
    private static final int REPLACE = 0;
    private static final int INSERT = 1;
    private static final int REMOVE = 2;
    private static final int DIFFS_PREFIX_WIDTH = 4;

    private JsonDiffs() {}

    /** Both cursors stand at a length prefix, and are moved past their value. */
    public static void apply(ByteCursor before, ByteCursor diffs, LoggedType logged, BatchBuilder out, int column) {
        var document = before.slice((int) before.unsigned(logged.metadata()));
        applyToText(BinaryJson.text(document), diffs, logged, out, column);
    }

    /** @param before the document as MySQL prints it */
    public static void applyToText(String before, ByteCursor diffs, LoggedType logged, BatchBuilder out, int column) {
        if (logged.code() != LoggedType.JSON) {
            throw logged.contradicts(new JsonType());
        }
        var document = new JsonDraft(before);
        var edits = diffs.slice((int) diffs.unsigned(DIFFS_PREFIX_WIDTH));
        while (edits.remaining() > 0) {
            int operation = edits.u8();
            var path = JsonStep.parsePath(edits.text((int) edits.lengthEncoded()));
            switch (operation) {
                case REPLACE -> document.at(path).replace(readValue(edits));
                case INSERT -> parent(document, path).insert(path.getLast(), readValue(edits));
                case REMOVE -> parent(document, path).remove(path.getLast());
                default -> throw JsonDraft.misfit();
            }
        }
        var text = (BytesVector) out.column(column);
        document.print(text);
        text.endValue();
    }

    private static JsonDraft parent(JsonDraft document, List<JsonStep> path) {
        if (path.isEmpty()) {
            throw JsonDraft.misfit();
        }
        return document.at(path.subList(0, path.size() - 1));
    }

    private static String readValue(ByteCursor edits) {
        return BinaryJson.text(edits.slice((int) edits.lengthEncoded()));
    }
}
