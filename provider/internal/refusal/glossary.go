package refusal

import "strings"

// glossary has the subject words of the providers and gateways that answer in Chinese.
var glossary = strings.NewReplacer(
	"敏感", " flagged ", "不安全", " unsafe ", "违规", " prohibited ", "审核", " moderation ",
	"余额", " balance ", "额度", " quota ", "限流", " throttled ", "频率", " rate limit ", "频繁", " rate limit ",
	"上下文", " context length ", "输入长度", " input length ", "请求体", " request body ",
	"个图像", " images ", "张图片", " images ", "图像", " image ", "图片", " image ", "多模态", " multimodal ", "文档", " document ", "文件", " file ",
	"超过", " exceeds ", "超出", " exceeds ", "超长", " too long ", "过长", " too long ", "过大", " too large ", "过多", " too many ", "最多", " at most ",
	"不支持", " not supported ", "模型", " model ", "格式", " format ", "解析错误", " invalid ", "无效", " invalid ", "非法", " invalid ", "不合法", " invalid ", "缺少", " missing ", "不存在", " not found ", "为空", " empty ", "失败", " fails ", "签名", " signature ",
)
