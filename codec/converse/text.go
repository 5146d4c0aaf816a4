package converse

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary has the strings of this format that are not text, and its free-form JSON.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"toolUseId": prose.CallID, "redactedContent": prose.Label, "bucketOwner": prose.Label,
		"source.bytes": prose.Payload, "invokeModel.body": prose.Payload,
		"s3Location": prose.Plain, // listed so that its digit does not make the name text
	},
	Choices: map[string]string{
		"format": "png jpeg gif webp pdf csv doc docx xls xlsx html txt md mkv mov mp4 webm flv mpeg mpg wmv three_gp " +
			"mp3 opus wav aac flac ogg mka x-aac m4a mpga pcm",
		"qualifiers": "grounding_source query guard_content",
	},
}
