package io.tarn.query.load.feed;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far a load has come. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "in")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Position.InBucket.class, name = "s3"),
    @JsonSubTypes.Type(value = Position.InTopic.class, name = "kafka"),
    @JsonSubTypes.Type(value = Position.InTable.class, name = "iceberg")
})
public sealed interface Position {
    /** Objects come in no order, so those that are loaded are listed in a table of their own. */
    record InBucket() implements Position {}

    /**
     * @param topicId null until the topic exists
     * @param next by partition; one that is absent starts at 0
     * @param given the offsets of the definition, when they were last applied
     * @param endsAtStart below these, a message from before the start time is left out
     */
    record InTopic(
            @Nullable String topicId, Map<String, Long> next, Map<String, Long> given, Map<String, Long> endsAtStart)
            implements Position {}

    /**
     * @param tableId null until the target reflects the table
     * @param snapshot null if the table had none
     */
    record InTable(@Nullable String tableId, @Nullable Long snapshot) implements Position {}
}
