using System.Text.Json;
using System.Text.Json.Serialization;
using Microsoft.CodeAnalysis;

namespace CSharpOracle;

/// <summary>A line of a gold file. ../../README.md describes the fields.</summary>
abstract record Row([property: JsonPropertyOrder(-1)] string Type)
{
    static readonly JsonSerializerOptions Format = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) },
    };

    public static void Print(Row row) => Console.WriteLine(JsonSerializer.Serialize(row, row.GetType(), Format));

    public static int LineOf(SyntaxToken token) => token.GetLocation().GetLineSpan().StartLinePosition.Line + 1;
}

sealed record OracleRow(string Name) : Row("oracle");

sealed record FileRow(string Path) : Row("file");

sealed record DefinitionRow(
    string Id,
    string Kind,
    string Name,
    string Path,
    int Line,
    int StartLine,
    int EndLine,
    bool Caller,
    bool Active,
    string? Constructs) : Row("def");

sealed record SiteRow(string Path, int Line, string Name, Form Form, Verdict Verdict, string[]? Targets) : Row("site");

enum Form { Free, Method, Mention }

enum Verdict { Internal, External, Unknown, Variable }
