package converse

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"toolUseId": prose.CallID, "redactedContent": prose.Label, "bucketOwner": prose.Label,
		"source.bytes": prose.Payload, "invokeModel.body": prose.Payload,
		"s3Location": prose.Plain, // an unlisted name with a digit would be edited as text
	},
	Choices: map[string]string{
		"format": "png jpeg gif webp pdf csv doc docx xls xlsx html txt md mkv mov mp4 webm flv mpeg mpg wmv three_gp " +
			"mp3 opus wav aac flac ogg mka x-aac m4a mpga pcm",
		"qualifiers": "grounding_source query guard_content",
	},
}
