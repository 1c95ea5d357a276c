package io.tarn.gateway.openapi;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.json.Required;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JSON Schemas of records, as {@link Json} reads and writes them. */
final class Schemas {
    private static final Map<Class<?>, String> TEXTS = Map.of(
            Interval.class, "A length of time, such as 500ms, 5s, 10m, 2h or 7d.",
            Partitioning.class, "Such as /{order_date, month}/{status, identity}.",
            Secret.class, "Shown as ********. An edit that gives that, or leaves it out, keeps it.");

    private final Set<Class<?>> inRequests = new HashSet<>();
    private final SchemaBuilder builder;

    /** @param bodies the types that requests have, whose fields mostly have defaults */
    Schemas(Collection<Class<?>> bodies) {
        bodies.forEach(this::noteInRequest);
        var config = new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
                .with(
                        Option.DEFINITIONS_FOR_ALL_OBJECTS,
                        Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES,
                        Option.EXTRA_OPEN_API_FORMAT_VALUES)
                .without(Option.SCHEMA_VERSION_INDICATOR);
        config.forFields()
                .withPropertyNameOverrideResolver(
                        field -> PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(field.getDeclaredName()))
                .withRequiredCheck(this::isRequired)
                .withTargetTypeOverridesResolver(Schemas::alternatives);
        config.forTypesInGeneral()
                .withPropertySorter((_, _) -> 0)
                .withDefinitionNamingStrategy((key, _) -> name(key.getType().getErasedType()))
                .withCustomDefinitionProvider(Schemas::special)
                .withTypeAttributeOverride(
                        (schema, scope, _) -> complete(schema, scope.getType().getErasedType()));
        builder = new SchemaGenerator(config.build()).buildMultipleSchemaDefinitions();
    }

    /** It is filled in by {@link #components}. */
    ObjectNode reference(Class<?> type) {
        return builder.createSchemaReference(type);
    }

    ObjectNode components() {
        return builder.collectDefinitions("components/schemas");
    }

    private void noteInRequest(Type type) {
        if (type instanceof ParameterizedType container) {
            Stream.of(container.getActualTypeArguments()).forEach(this::noteInRequest);
        } else if (type instanceof Class<?> plain && inRequests.add(plain)) {
            variants(plain).forEach(variant -> noteInRequest(variant.value()));
            if (plain.isRecord()) {
                Stream.of(plain.getRecordComponents()).forEach(field -> noteInRequest(field.getGenericType()));
            }
        }
    }

    private boolean isRequired(FieldScope field) {
        var declared = field.getRawMember();
        return inRequests.contains(declared.getDeclaringClass())
                ? declared.isAnnotationPresent(Required.class)
                : !declared.getAnnotatedType().isAnnotationPresent(Nullable.class);
    }

    /** Requests may have no unknown fields, and say which variant they are. Replies may gain fields. */
    private void complete(ObjectNode schema, Class<?> type) {
        if (!type.isRecord() || !inRequests.contains(type) || !schema.has("properties")) {
            return;
        }
        schema.put("additionalProperties", false);
        for (Class<?> family : type.getInterfaces()) {
            variants(family).filter(variant -> variant.value() == type).forEach(variant -> {
                var tag = family.getAnnotation(JsonTypeInfo.class).property();
                var properties = Json.MAPPER.createObjectNode();
                properties.putObject(tag).put("type", "string").put("const", variant.name());
                schema.set("properties", properties.setAll(schema.withObjectProperty("properties")));
                schema.withArrayProperty("required").insert(0, tag);
            });
        }
    }

    private static @Nullable CustomDefinition special(ResolvedType resolved, SchemaGenerationContext context) {
        var type = resolved.getErasedType();
        var schema = Json.MAPPER.createObjectNode();
        if (type.isAnnotationPresent(JsonSubTypes.class)) {
            variants(type)
                    .map(variant -> context.createDefinitionReference(
                            context.getTypeContext().resolve(variant.value())))
                    .forEach(schema.putArray("oneOf")::add);
            return new CustomDefinition(schema);
        }
        if (type.isEnum()) {
            schema.put("type", "string").set("enum", Json.MAPPER.valueToTree(type.getEnumConstants()));
        } else if (TEXTS.containsKey(type)) {
            schema.put("type", "string").put("description", TEXTS.get(type));
        } else if (Map.class.isAssignableFrom(type)) {
            var values = context.getTypeContext().getTypeParameterFor(resolved, Map.class, 1);
            schema.put("type", "object").set("additionalProperties", context.createDefinitionReference(values));
        } else if (!JsonNode.class.isAssignableFrom(type)) {
            return null;
        }
        return new CustomDefinition(schema, true);
    }

    private static @Nullable List<ResolvedType> alternatives(FieldScope field) {
        var anyOf = field.getRawMember().getAnnotation(AnyOf.class);
        return anyOf == null
                ? null
                : Stream.of(anyOf.value())
                        .map(type -> field.getContext().resolve(type))
                        .toList();
    }

    private static Stream<JsonSubTypes.Type> variants(Class<?> family) {
        return Stream.ofNullable(family.getAnnotation(JsonSubTypes.class)).flatMap(all -> Stream.of(all.value()));
    }

    /** Many records are called Table or Column, so the class around one is part of its name. */
    private static String name(Class<?> type) {
        var outer = type.getEnclosingClass();
        var prefix = outer == null ? "" : outer.getSimpleName().replaceFirst("(Endpoints|Routes|Spec)$", "");
        var own = type.getSimpleName();
        return own.startsWith(prefix) || prefix.equals(own + "s") ? own : prefix + own;
    }
}
