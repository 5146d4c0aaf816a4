package gemini

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"functionCall.id": prose.CallID, "function_call.id": prose.CallID,
		"functionResponse.id": prose.CallID, "function_response.id": prose.CallID,
		"inlineData.data": prose.Payload, "inline_data.data": prose.Payload,
		"fileUri": prose.Link, "file_uri": prose.Link,
		"toolType": prose.Label, "tool_type": prose.Label, "referenceType": prose.Label, "reference_type": prose.Label,
		"partMetadata": prose.Data, "part_metadata": prose.Data,
	},
	Choices: map[string]string{
		"language":        "LANGUAGE_UNSPECIFIED PYTHON",
		"outcome":         "OUTCOME_UNSPECIFIED OUTCOME_OK OUTCOME_FAILED OUTCOME_DEADLINE_EXCEEDED",
		"scheduling":      "SCHEDULING_UNSPECIFIED SILENT WHEN_IDLE INTERRUPT",
		"mediaProcessing": "STATIC",
		"level": "MEDIA_RESOLUTION_UNSPECIFIED MEDIA_RESOLUTION_LOW MEDIA_RESOLUTION_MEDIUM " +
			"MEDIA_RESOLUTION_HIGH MEDIA_RESOLUTION_ULTRA_HIGH",
	},
}
