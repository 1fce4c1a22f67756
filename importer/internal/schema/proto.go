package schema

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/skewless/skewless/core/fault"
)

// messages lists the fields that an import reads, as name:number:type, with a * after a
// repeated type. The rest are skipped, so files from later releases still load.
var messages = map[string]string{
	// tensorflow_metadata/proto/v0/schema.proto
	"Schema": `feature:1:Feature* string_domain:4:StringDomain* default_environment:5:string* sparse_feature:6:Opaque*
		float_domain:9:FloatDomain* int_domain:10:IntDomain* dataset_constraints:11:Opaque weighted_feature:12:Opaque*`,
	"Feature": `name:1:string deprecated:2:bool value_count:5:Count type:6:FeatureType domain:7:string int_domain:9:IntDomain
		float_domain:10:FloatDomain string_domain:11:StringDomain bool_domain:13:BoolDomain presence:14:Presence
		distribution_constraints:15:Distribution skew_comparator:18:Opaque not_in_environment:19:string* in_environment:20:string*
		drift_comparator:21:Opaque lifecycle_stage:22:Stage shape:23:Shape natural_language_domain:24:Opaque image_domain:25:Opaque
		mid_domain:26:Opaque url_domain:27:Opaque time_domain:28:Opaque time_of_day_domain:30:Opaque unique_constraints:31:Opaque
		value_counts:32:Counts`,
	"Count":        "min:1:int64 max:2:int64",
	"Counts":       "value_count:1:Count*",
	"Shape":        "dim:2:Dim*",
	"Dim":          "size:1:int64",
	"Presence":     "min_fraction:1:double",
	"Distribution": "min_domain_mass:1:double",
	"IntDomain":    "name:1:string min:3:int64 max:4:int64",
	"FloatDomain":  "name:1:string min:3:float max:4:float disallow_nan:5:bool disallow_inf:6:bool",
	"StringDomain": "name:1:string value:2:string*",
	"BoolDomain":   "true_value:2:string false_value:3:string",
	"Opaque":       "",

	// yggdrasil_decision_forests/dataset/data_spec.proto
	"DataSpec": "columns:1:Column* created_num_rows:2:int64 unstackeds:3:Unstacked*",
	"Column": `type:1:ColumnType name:2:string tokenizer:4:Tokenizer numerical:5:Numerical categorical:6:Categorical
		count_nas:7:int64`,
	"Numerical":   "min_value:2:float max_value:3:float",
	"Categorical": "number_of_unique_values:2:int64 is_already_integerized:5:bool items:7:Item*",
	"Item":        "key:1:string value:2:Vocabulary",
	"Vocabulary":  "index:1:int64",
	"Tokenizer":   "separator:2:string",
	"Unstacked":   "original_name:1:string begin_column_idx:2:int32 size:3:int32",
}

// enums lists each enum's values in the order of their numbers.
var enums = map[string]string{
	"FeatureType": "TYPE_UNKNOWN BYTES INT FLOAT STRUCT",
	"Stage":       "UNKNOWN_STAGE PLANNED ALPHA BETA PRODUCTION DEPRECATED DEBUG_ONLY DISABLED RESERVED VALIDATION_DERIVED",
	"ColumnType": `UNKNOWN NUMERICAL NUMERICAL_SET NUMERICAL_LIST CATEGORICAL CATEGORICAL_SET CATEGORICAL_LIST BOOLEAN STRING
		DISCRETIZED_NUMERICAL HASH NUMERICAL_VECTOR_SEQUENCE`,
}

var descriptors = sync.OnceValue(func() protoreflect.MessageDescriptors {
	file := &descriptorpb.FileDescriptorProto{Name: new("schema.proto")}
	for name, values := range enums {
		enum := &descriptorpb.EnumDescriptorProto{Name: &name}
		for number, value := range strings.Fields(values) {
			enum.Value = append(enum.Value, &descriptorpb.EnumValueDescriptorProto{Name: &value, Number: new(int32(number))})
		}
		file.EnumType = append(file.EnumType, enum)
	}
	for name, fields := range messages {
		described := &descriptorpb.DescriptorProto{Name: &name}
		for field := range strings.FieldsSeq(fields) {
			described.Field = append(described.Field, describeField(strings.Split(field, ":")))
		}
		file.MessageType = append(file.MessageType, described)
	}
	built, err := protodesc.NewFile(file, nil)
	if err != nil {
		panic(err)
	}
	return built.Messages()
})

func describeField(parts []string) *descriptorpb.FieldDescriptorProto {
	number, _ := strconv.Atoi(parts[1])
	field := &descriptorpb.FieldDescriptorProto{Name: &parts[0], Number: new(int32(number))}
	kind, repeated := strings.CutSuffix(parts[2], "*")
	if repeated {
		field.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
	}
	if scalar, ok := descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(kind)]; ok {
		field.Type = descriptorpb.FieldDescriptorProto_Type(scalar).Enum()
	} else {
		field.TypeName = &kind
	}
	return field
}

// message reads a protocol buffer's fields by name. An unset field gives its zero value.
type message struct{ protoreflect.Message }

func newMessage(name protoreflect.Name) message {
	return message{dynamicpb.NewMessage(descriptors().ByName(name))}
}

func (m message) field(name string) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByTextName(name)
}

func (m message) has(name string) bool               { return m.Has(m.field(name)) }
func (m message) get(name string) protoreflect.Value { return m.Get(m.field(name)) }
func (m message) child(name string) message          { return message{m.get(name).Message()} }

func (m message) enum(name string) string {
	number := m.get(name).Enum()
	if value := m.field(name).Enum().Values().ByNumber(number); value != nil {
		return string(value.Name())
	}
	return strconv.Itoa(int(number))
}

func (m message) children(name string) (items []message) {
	for list, i := m.get(name).List(), 0; i < list.Len(); i++ {
		items = append(items, message{list.Get(i).Message()})
	}
	return items
}

func (m message) texts(name string) (items []string) {
	for list, i := m.get(name).List(), 0; i < list.Len(); i++ {
		items = append(items, list.Get(i).String())
	}
	return items
}

func (m message) readBinary(data []byte) error { return proto.Unmarshal(data, m.Interface()) }

var quotedOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*`)

// maxDepth guards prototext, which skips unknown fields by recursion without a limit.
const maxDepth = 100

func (m message) readText(data []byte) error {
	depth := 0
	for _, c := range quotedOrComment.ReplaceAll(data, nil) {
		switch c {
		case '{', '<', '[':
			depth++
			if depth > maxDepth {
				return fault.New(fault.Limit, "the schema nests more than %d levels deep", maxDepth)
			}
		case '}', '>', ']':
			depth--
		}
	}
	if err := (prototext.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, m.Interface()); err != nil {
		return fault.New(fault.Spec, "the schema is not valid protocol buffer text: %q", strings.TrimLeft(strings.TrimPrefix(err.Error(), "proto:"), " \u00a0"))
	}
	return nil
}
