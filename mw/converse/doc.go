// Package converse holds the rules that only Bedrock Converse requests need.
package converse
