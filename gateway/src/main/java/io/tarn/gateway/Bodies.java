package io.tarn.gateway;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what users send. Jackson's own messages quote the text around a fault, which may be a secret, so none is passed on. */
final class Bodies {
    private static final ObjectReader READER = Json.MAPPER
            .reader()
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT);

    private Bodies() {}

    static <T> T read(byte[] body, Class<T> type) {
        var tree = parse(body);
        try {
            return READER.treeToValue(tree, type);
        } catch (JsonMappingException e) {
            throw explain(e, tree);
        } catch (JsonProcessingException _) {
            throw TarnException.invalid("a number in the body is out of range. Use a smaller one.");
        }
    }

    private static JsonNode parse(byte[] body) {
        try {
            var tree = READER.readTree(body);
            if (!tree.isObject()) {
                throw TarnException.invalid("the body is not a JSON object. Send one.");
            }
            return tree;
        } catch (StreamConstraintsException _) {
            throw TarnException.invalid(
                    "the body is nested too deeply, or has a name or number that is too long. Send less.");
        } catch (JsonProcessingException e) {
            var problem = e.getOriginalMessage().startsWith("Duplicate") ? "repeats a field" : "is not valid JSON";
            throw TarnException.invalid("the body %s at line %d, column %d. Correct it there."
                    .formatted(
                            problem,
                            e.getLocation().getLineNr(),
                            e.getLocation().getColumnNr()));
        } catch (IOException _) {
            throw TarnException.invalid("the body is not text. Send JSON in UTF-8.");
        }
    }

    private static TarnException explain(JsonMappingException failure, JsonNode body) {
        var path = "";
        var node = body;
        for (var step : failure.getPath()) {
            path = step.getFieldName() == null ? path + "[" + step.getIndex() + "]" : child(path, step.getFieldName());
            node = step.getFieldName() == null ? node.path(step.getIndex()) : node.path(step.getFieldName());
        }
        return switch (failure) {
            case UnrecognizedPropertyException unknown ->
                unknownField(path, fields(Json.MAPPER.constructType(unknown.getReferringClass())));
            case InvalidTypeIdException kind -> unknownKind(path, kind);
            case MismatchedInputException mismatch
            when mismatch.getTargetType() != null ->
                TarnException.invalid("the field '%s' has a value that does not fit. Give %s."
                        .formatted(path, expected(mismatch.getTargetType())));
            case ValueInstantiationException refused ->
                misspelt(path, node, refused.getType()).orElse(refusal(path, failure));
            default -> refusal(path, failure);
        };
    }

    /** A record is built before its unknown fields are looked at, and would only say that the right spelling is missing. */
    private static Optional<TarnException> misspelt(String path, JsonNode node, JavaType type) {
        var allowed = fields(type);
        return node.propertyStream()
                .map(Map.Entry::getKey)
                .filter(field -> !allowed.contains(field))
                .findFirst()
                .map(field -> unknownField(child(path, field), allowed));
    }

    private static TarnException refusal(String path, JsonMappingException failure) {
        var cause = TarnException.from(failure);
        if (cause.code() == ErrorCode.INTERNAL) {
            return TarnException.invalid("the field '%s' has a value that is not allowed. Correct it.".formatted(path));
        }
        return path.isEmpty() ? cause : new TarnException(cause.code(), "in '%s', %s".formatted(path, cause.detail()));
    }

    private static TarnException unknownField(String path, List<String> allowed) {
        return TarnException.invalid(
                "the field '%s' is unknown. Choose from: %s.".formatted(path, String.join(", ", allowed)));
    }

    private static TarnException unknownKind(String path, InvalidTypeIdException failure) {
        var base = failure.getBaseType().getRawClass();
        var field = child(path, base.getAnnotation(JsonTypeInfo.class).property());
        var choices = Arrays.stream(base.getAnnotation(JsonSubTypes.class).value())
                .map(JsonSubTypes.Type::name)
                .collect(joining(", "));
        return TarnException.invalid(
                failure.getTypeId() == null
                        ? "the field '%s' is missing. Choose from: %s.".formatted(field, choices)
                        : "the %s '%s' is not supported. Choose from: %s."
                                .formatted(field, failure.getTypeId(), choices));
    }

    private static List<String> fields(JavaType type) {
        var description = Json.MAPPER.getDeserializationConfig().introspect(type);
        var kind = Stream.ofNullable(description.getClassAnnotations().get(JsonTypeInfo.class))
                .map(JsonTypeInfo::property);
        return Stream.concat(kind, description.findProperties().stream().map(BeanPropertyDefinition::getName))
                .toList();
    }

    private static String expected(Class<?> type) {
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(choice -> Json.MAPPER.convertValue(choice, String.class))
                    .collect(joining(", ", "one of: ", ""));
        }
        if (type == boolean.class || type == Boolean.class) {
            return "true or false";
        }
        if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return "a whole number";
        }
        if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        }
        boolean writtenAsText = type == String.class
                || Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(JsonValue.class));
        return writtenAsText ? "text in quotes" : "an object";
    }

    private static String child(String path, String field) {
        return path.isEmpty() ? field : path + "." + field;
    }
}
