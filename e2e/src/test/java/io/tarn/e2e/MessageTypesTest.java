package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.wire.Encoder;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MessageTypesTest {
    private final Set<Type> seen = new HashSet<>();
    private final List<String> unfit = new ArrayList<>();

    @Test
    void everyEndpointsRequestAndReplyCanCrossToAnotherProcess() {
        var endpoints = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS).importPackages("io.tarn").stream()
                        .flatMap(type -> type.getFields().stream())
                        .filter(field -> field.getRawType().isEquivalentTo(Endpoint.class))
                        .toList();

        for (JavaField endpoint : endpoints) {
            for (Type message : ((ParameterizedType) endpoint.reflect().getGenericType()).getActualTypeArguments()) {
                check(message, endpoint.getFullName());
            }
        }

        assertThat(endpoints).hasSizeGreaterThan(40);
        assertThat(unfit).as("make these records, or add them to wire.Leaves").isEmpty();
    }

    private void check(Type type, String path) {
        if (!seen.add(type)) {
            return;
        }
        if (type instanceof ParameterizedType generic) {
            check(generic.getRawType(), path);
            Stream.of(generic.getActualTypeArguments()).forEach(argument -> check(argument, path));
        } else if (type instanceof Class<?> plain && plain.isRecord() && Encoder.knows(plain)) {
            for (RecordComponent part : plain.getRecordComponents()) {
                check(part.getGenericType(), path + " > " + part.getName());
            }
        } else if (type instanceof Class<?> plain
                && !Encoder.knows(MethodType.methodType(plain).wrap().returnType())) {
            if (plain.isSealed()) {
                Stream.of(plain.getPermittedSubclasses()).forEach(choice -> check(choice, path));
            } else {
                unfit.add(path + ": " + plain.getName());
            }
        }
    }
}
