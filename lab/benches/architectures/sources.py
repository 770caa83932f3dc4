"""Where this bench's numbers and findings come from."""

from lab.core.settings import Source

ORIGINAL = Source(
    "The original lab",
    "Stated, as an illustration and not a measurement, by the lab that accompanies the article “Supervisor "
    "or Swarm: When Multi-Agent Systems Actually Beat One Agent”. Its code is not public, so Swarm Lab "
    "shares its stated assumptions and not its exact outputs.",
)
CACHING = Source(
    "Providers' caching rules",
    "Anthropic's five-minute cache: a write costs 1.25 times the input price and a read 0.1 times, the "
    "prefix runs tools, system, messages, and the minimum is 512 to 4,096 tokens by model. OpenAI caches "
    "from 1,024 tokens, with reads at up to 0.5 times, and most of its models charge nothing for a write.",
)
PRICES = Source("genai-prices", "List prices from Pydantic's genai-prices package (MIT).")
TOOL_SEARCH = Source(
    "Anthropic's tool search",
    "Anthropic, “Introducing advanced tool use on the Claude Developer Platform” (November 2025), read "
    "second-hand: a search tool of about 500 tokens brings up three to five tools.",
)
TAU = Source(
    "τ-bench",
    "GPT-4o's four trials of each of 50 airline tasks, in Sierra Research's tau-bench repository.",
)
TAU2 = Source("τ²-bench", "GPT-4.1's recorded calls in Sierra Research's tau2-bench repository.")
SLOPES = Source(
    "Tool-count studies",
    "Slopes of about 0.026 (sixdegree.ai's Boundary) and 0.043 (HumanMCP, arXiv 2602.23367), both read "
    "second-hand.",
)
ROUTING_STUDY = Source(
    "A routing study",
    "Routing accuracy fell 16 to 23 points from 10 to 110 agents (arXiv 2606.17519, read second-hand).",
)
CATALOGS = Source(
    "Public tool catalogs", "Real catalogs run from about 120 to about 950 tokens for each definition."
)
LANGCHAIN_STUDY = Source(
    "LangChain's benchmark",
    "Will Fu-Hinthorn, “Benchmarking Multi-Agent Architectures” (LangChain, June 2025): GPT-4o on τ-bench "
    "retail, with up to six distractor domains of 19 tools and a policy text each.",
)
RESEARCH_SYSTEM = Source(
    "Anthropic's research system", "Anthropic, “How we built our multi-agent research system” (2025)."
)
MODEL_LIMITS = Source(
    "Providers' limits",
    "Google's docs give Gemini's window and a cache minimum of 4,096 tokens. The caching guides of Anthropic "
    "and OpenAI, read second-hand, give 512 to 4,096 by model and 1,024. An entry lasts five minutes at "
    "Anthropic and 30 on most of OpenAI's models, and each hit starts that time again. A request with too "
    "many tools is refused: users' error reports show 128 for OpenAI's Chat Completions and 512 for Gemini.",
)
LONG_CONTEXT = Source(
    "Long-context prices",
    "The price pages of Anthropic, OpenAI and Google, read second-hand, and genai-prices: once a request's "
    "input exceeds the threshold, all of it is billed at the higher rates, its cached tokens and output too. "
    "Anthropic and genai-prices count cached tokens towards the threshold.",
)
REASONING = Source(
    "Providers' reasoning rules",
    "Anthropic's “Thinking pricing” and “Thinking context and caching”: reasoning is billed as output, and "
    "again as input while it stays in the context. It stays throughout a tool loop, and across a user's "
    "turns too from Opus 4.5, Sonnet 4.6 and Haiku 5.5 on. OpenAI's guide, read second-hand, also bills it "
    "as output and has it sent back within a tool loop.",
)
COMPACTION = Source(
    "Anthropic's context editing",
    "Anthropic's docs, read in copies: clearing old tool results starts by default at 100,000 input tokens "
    "and keeps the last three. Each clearing breaks the cached prefix, which is then written again. "
    "Summarising, read second-hand, starts at 150,000, and the system prompt can stay cached through it.",
)
SKILLS = Source(
    "Anthropic's Agent Skills",
    "Anthropic's overview, read in a copy: each skill's name and description, about 100 tokens, are always "
    "in the prompt. Its instructions, under 5,000 tokens, are read when a task calls for them.",
)
CODE_MODE = Source(
    "Programmatic tool calling",
    "“Agent Design Patterns”, in Anthropic's skills repository: the model writes one script that calls "
    "several tools. Their results go to the script, and only its final output enters the context.",
)
COMPLEXITY_TRAP = Source(
    "The Complexity Trap",
    "Lindenbauer et al., “The Complexity Trap” (arXiv 2508.21433), Table 1, read second-hand: SWE-agent on "
    "500 SWE-bench Verified issues, with the whole history, with old results masked, and with summaries.",
)
FILINGS = Source(
    "A study on annual filings",
    "The repository DmytroSvyrydenko-png/single-vs-multi-agent-llm (MIT): one agent against an orchestrator "
    "with readers, on tasks over whole annual filings.",
)
SKILLS_PAPER = Source(
    "A study of pipelines",
    "arXiv 2601.04748, Tables 2 and 3: pipelines of three or four agents against one call, on small tasks.",
)
STUDIES = Source(
    "Published comparisons",
    "Fitted to the published comparisons of designs that “How often it is right” lists and scores.",
)
FRAMEWORKS = Source(
    "Agent frameworks",
    "The requests that LangGraph, the OpenAI Agents SDK and Pydantic AI make, counted on a scripted model.",
)
